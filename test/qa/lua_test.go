package qa

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/test/fakeplatform"
)

// luaStandIn prints what lua-cli 3.37.0 would for the sample agent, and notes each call in $0.calls.
func luaStandIn(log string, args []string) {
	calls, _ := os.OpenFile(log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprintln(calls, strings.Join(args, " "))
	options := map[string][]string{}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		options[name] = append(options[name], value)
	}
	switch command := args[0] + " " + args[1]; {
	case command == "test skill" && os.Getenv("LATER_CLI") != "" && !gjson.Get(options["--input"][0], "id").Exists():
		fmt.Println("{\n  \"success\": false,\n  \"error\": {\"message\": \"id is required\"}\n}") // from 3.44
		os.Exit(1)
	case command == "test skill" && !gjson.Get(options["--input"][0], "id").Exists():
		fmt.Println("{\n  \"status\": \"error\",\n  \"error\": \"id is required\"\n}")
	case command == "test skill":
		fmt.Println("looking it up\n{\n  \"state\": \"packed\"\n}")
	case command == "test workflow":
		pay := map[bool]string{true: "completed", false: "skipped"}[options["--approve"] != nil]
		fmt.Printf(`{"data":{"ledger":{"steps":{"review":{"status":"completed"},"pay":{"status":%q}}}}}`+"\n", pay)
	case command == "chat clear", args[0] == "compile":
	case options["--batch"] != nil:
		for i, message := range options["--batch"] {
			fmt.Printf("📤 [t+0ms] Sending msg %d: %q\n", i+1, message)
			fmt.Printf("💬 [msg %d] Responded: %s\n", i+1, chat(options, message))
		}
	default:
		fmt.Print("🌙 Response:\nThread: t\n──────────\n\n")
		fmt.Println(chat(options, options["--message"][0]))
	}
}

func chat(options map[string][]string, message string) (reply string) {
	override := map[bool]string{true: "[{}]", false: "[]"}[options["--env"][0] == "sandbox"]
	text, _ := json.Marshal(message)
	body := fmt.Appendf(nil, `{"threadId":%q,"messages":[{"text":%s}],"skillOverride":%s}`, options["--thread"][0], text, override)
	request, _ := http.NewRequest(http.MethodPost, os.Getenv("LUA_API_URL")+"/chat/stream/"+fakeplatform.AgentID, bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+fakeplatform.APIKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	stream, _ := io.ReadAll(response.Body)
	for line := range bytes.Lines(stream) {
		reply += gjson.GetBytes(line, "textDelta").Str
	}
	return reply
}
