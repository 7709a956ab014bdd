package luacli

// commands is lua-cli's grammar. The first entry is the program itself.
var commands = [...]command{
	{verb: "", options: "-V,--cli-version --ci"},
	{verb: "auth"},
	{verb: "auth configure", options: "--api-key= --email= --otp="},
	{verb: "auth logout", options: "--all --force"},
	{verb: "auth sessions", options: "--json"},
	{verb: "auth sessions revoke", operands: 1},
	{verb: "auth key", options: "--force"},
	{verb: "init", name: "--agent-id --agent-name",
		options: "--with-examples --agent-id= --agent-name= --org-id= --org-name= --model= --force --restore-sources " +
			"--from-agent-id= --include-resources --include-custom-data --include-inquiry-form --include-devices " +
			"--include-ecommerce-catalog --promo-code="},
	{verb: "compile", options: "--verbose --debug --sync", later: "--strict-types --no-type-check"},
	{verb: "sync", options: "--check --pull --accept --push --force"},
	{verb: "test", operands: 1, name: "--name",
		options: "--name= --input= --json --step-output= --approve= --deny= --signal= --from-run= --force --record= " +
			"--fixtures= --step-wall= --job-wall= --max-ticks= --ledger-out= --agents= --now= --park= --fast-retries " +
			"--real-time --artefacts-dir= --workspace=",
		later: "--route= --offline"},
	{verb: "push", operands: 1, name: "--name", version: "--set-version",
		options: "--force --auto-deploy --name= --set-version= --fresh --apply-effort --no-include-source"},
	{verb: "deploy", operands: 1, name: "--name --skill-name", version: "--set-version --skill-version",
		options: "--name= --set-version= --force --skill-name= --skill-version="},
	{verb: "chat", name: "--thread",
		options: "-e,--env= -m,--message= -b,--batch* -d,--delay= -t,--thread? --clear --clear-thread " +
			"--agent-version="},
	{verb: "chat clear", name: "--thread", options: "--user= -t,--thread= --force"},
	{verb: "env", operands: 1, name: "--key", options: "-k,--key= -v,--value= -d,--delete --list"},
	{verb: "persona", operands: 2, version: "--persona-version", options: "--persona-version= --force"},
	{verb: "production", operands: 1},
	{verb: "resources", operands: 1, name: "--resource-name", options: "--resource-name="},
	{verb: "admin"},
	{verb: "evals"},
	{verb: "docs"},
	{verb: "channels", operands: 1},
	{verb: "logs", options: "--type= --name= --user-id= --agent-id= --limit= --page= --json --direction= --status=",
		later: "--since= --until= --environment= --follow --channel= --execution-id= --run-id= --out= " +
			"--org= --no-wait " +
			"--include-content --yes"},
	{verb: "skills", operands: 2, name: "--skill-name", version: "--skill-version",
		options: "--skill-name= --skill-version="},
	{verb: "webhooks", operands: 1, name: "--webhook-name", version: "--webhook-version",
		options: "--webhook-name= --webhook-version= --event="},
	{verb: "devices", operands: 1, name: "--device-name",
		options: "--device-name= --group= --payload= --timeout= --force",
		later:   "--operations= --out= --command= --trigger="},
	{verb: "jobs", operands: 1, name: "--job-name", version: "--job-version",
		options: "-i,--job-name= -v,--job-version="},
	{verb: "workflows", operands: 3, name: "--workflow-name --run-id", version: "--workflow-version",
		options: "-i,--workflow-name= -r,--run-id= -v,--workflow-version= --json --all --input= --idempotency-key= " +
			"--correlation-key= --tag= --budget-credits= --wait= --follow --status= --workflow= --limit= --cursor= " +
			"--sort= --steps --strict --compose= --max-class= --consent-actions= --allow= --class-fast= " +
			"--class-balanced= --class-strong= --class-map= --pins= --fallback= --enabled= --max-duration= " +
			"--max-actions= --max-runs-per-hour= --forms= --clear= --agent= --kind= --after= --timeout= --events " +
			"--wait-for-human --reason= --step= --outcome= --action= --output= --credits= --max-steps= " +
			"--max-job-seconds= --max-duration-seconds= --data= --approval= --path= --decision= --note= --edit= " +
			"--fingerprint= --payload= --dedupe-key= --local --since= --yes --force --step-output= --approve= --deny=" +
			" --signal= --from-run= --record= --fixtures= --step-wall= --job-wall= --ledger-out= --agents= --now= " +
			"--park= --fast-retries --real-time --artefacts-dir= --workspace= --env= --max-ticks= --until= --out= " +
			"--concurrency= --no-inputs --no-artefacts --retention-days= --connection= --release --attempt= --tail= " +
			"--objective= --judge-predicate= --judge-agent= --judge-role= --schema= --cadence= --timezone= --notify= " +
			"--backfill-on-enable= --backfill-now --paused= --max-runs= --max-total-credits= --max-credits= --every= " +
			"--if-match="},
	{verb: "features", operands: 1, name: "--feature-name", options: "--feature-name= --recipient-scope="},
	{verb: "preprocessors", operands: 1, name: "--preprocessor-name", version: "--preprocessor-version",
		options: "--preprocessor-name= --preprocessor-version="},
	{verb: "postprocessors", operands: 1, name: "--postprocessor-name", version: "--postprocessor-version",
		options: "--postprocessor-name= --postprocessor-version="},
	{verb: "mcp", operands: 2, name: "--server-name", options: "--server-name="},
	{verb: "integrations", operands: 2, name: "--webhook-id --connection-id --connection --integration",
		options: "--integration= --auth-method= --scopes= --hide-sensitive= --account-label= --scope= --force " +
			"--connection-id= --connection= --webhook-id= --object= --event= --hook-url= --interval= --triggers= " +
			"--custom-webhook --json --reason="},
	{verb: "triggers", operands: 1, name: "--trigger --name",
		options: "--name= --description= --instruction= --trigger= --limit= --json --force --webhook-id= " +
			"--connection-id= " +
			"--connection="},
	{verb: "completion", operands: 1},
	{verb: "agents", options: "--json"},
	{verb: "models", operands: 1, name: "--model", options: "--model= --json --workflows"},
	{verb: "status", options: "--json"},
	{verb: "update"},
	{verb: "telemetry", operands: 1},
	{verb: "governance", operands: 1},
	{verb: "voice", name: "--phone",
		options: "--agent= --voice= --terminal --phone= --caller-id= --context= --thread-id="},
	{verb: "voice test", options: "--voice= --pattern= --watch --bail --runner="},
	{verb: "voice list", options: "--json"},
	{verb: "version"},
	{verb: "version create", options: "-m,--message= --auto-push --commit-hash=", later: "--persona-version="},
	{verb: "version list", options: "--all --limit= --status= --json"},
	{verb: "version show", operands: 1, options: "--json"},
	{verb: "version diff", operands: 2, options: "--json"},
	{verb: "version promote", operands: 1},
	{verb: "version status"},
	{verb: "version delete", operands: 1, options: "--force"},
	{verb: "git"},
	{verb: "git connect", options: "--auto-push"},
	{verb: "git disconnect"},
	{verb: "git status"},
	{verb: "git auth"},
	{verb: "git auth github", options: "--device --force"},
	{verb: "git auth status"},
	{verb: "git auth disconnect", operands: 1},
	{verb: "pull", version: "--version", options: "--version= --force"},
	{verb: "source"},
	{verb: "source list", options: "--all --limit="},
	{verb: "source rollback", version: "--version", options: "--version= --force"},
	{verb: "marketplace", operands: 2, name: "--template-id --marketplace-id --skill-name --name",
		version: "--version --version-id",
		options: "--skill-name= --marketplace-id= --new-org-id= --version-id= --env-vars-json= --query= " +
			"--page= --limit= " +
			"--name= --description= --template-id= --window-days= --source-version= --env-contract= --skip-auto-apply" +
			" --version= --allow-creator-updates --skip-env-check --agents= --file= --all-installed --no-wait " +
			"--display-name= --visibility= --changelog= --env-vars= --json --force --yes"},

	// Commands of later releases.
	{verb: "drains", operands: 3, name: "--name",
		later: "--org= --json --limit= --kind= --yes --reason= --finalize --name= --type= --endpoint= " +
			"--site= --format= " +
			"--header= --header-from-env= --sources= --min-severity= --agents= --environments= --sampling= --token= " +
			"--include-content"},
	{verb: "apps", operands: 2, later: "--port= --version= --ttl= --list --close= --effects="},
	{verb: "decisions", operands: 3,
		later: "--message= --state= --provider= --model= --min-confidence= --force --json"},
	{verb: "browser", operands: 2,
		later: "-e,--env= --agent-id= --selector= --format= --wait-for= --start-url= --schema= " +
			"--max-steps= --max-cost= " +
			"--login= --json"},
	{verb: "browsers", operands: 2, name: "--browser-name", later: "--browser-name= --force --json"},
	{verb: "shared-data", operands: 2, later: "--json"},
}
