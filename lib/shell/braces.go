package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// expandBraces returns the words that a{b,c} stands for. It fails past the limits.
func expandBraces(word *syntax.Word) ([][]syntax.WordPart, bool) {
	const maxBraces = 64 // SplitBraces takes quadratic time and memory
	braces := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
		}
	}
	if braces == 0 {
		return [][]syntax.WordPart{word.Parts}, true
	}
	if braces > maxBraces {
		return nil, false
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(split)
	return multiply(split.Parts)
}

func multiply(parts []syntax.WordPart) ([][]syntax.WordPart, bool) {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok {
			for i := range words {
				words[i] = append(words[i], part)
			}
			continue
		}
		options, ok := braceOptions(brace)
		if !ok || len(words)*len(options) > MaxMatches {
			return nil, false
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, option := range options {
				longer = append(longer, slices.Concat(word, option))
			}
		}
		words = longer
	}
	return words, true
}

func braceOptions(brace *syntax.BraceExp) (options [][]syntax.WordPart, ok bool) {
	if brace.Sequence {
		return sequence(brace), true
	}
	for _, element := range brace.Elems {
		words, ok := multiply(element.Parts)
		if options = append(options, words...); !ok || len(options) > MaxMatches {
			return nil, false
		}
	}
	return options, true
}

// sequence expands {1..5} and {a..e}. Any other sequence is unknown words.
func sequence(brace *syntax.BraceExp) [][]syntax.WordPart {
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	from, err := strconv.ParseInt(first, 10, 32)
	to, _ := strconv.ParseInt(last, 10, 32)
	show := func(n int64) string { return strconv.FormatInt(n, 10) }
	if err != nil && len(first) == 1 && len(last) == 1 {
		from, to, err = int64(first[0]), int64(last[0]), nil
		show = func(n int64) string { return string(rune(n)) }
	}
	if err != nil || len(brace.Elems) > 2 || to < from || to-from >= MaxMatches || len(first) > 1 && first[0] == '0' {
		return [][]syntax.WordPart{{&syntax.Lit{Value: holeInCode}}}
	}
	var options [][]syntax.WordPart
	for n := from; n <= to; n++ {
		options = append(options, []syntax.WordPart{&syntax.Lit{Value: show(n)}})
	}
	return options
}
