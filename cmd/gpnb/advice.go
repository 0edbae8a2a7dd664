package main

import (
	"regexp"
	"strings"
)

// The library's messages advise Go calls. flagsFor has what a command takes in their place.
// The options of reading are absent: their messages name both.
var flagsFor = map[string]string{
	"Likelihood": "--likelihood", "Transform": "--transform", "Trials": "--trials", "Errors": "--errors", "PerClass": "--per-class",
	"Mean": "--mean", "Method": "--method", "Inducing": "--inducing", "Thorough": "--thorough",
	"BestFit": "--best-fit", "Bayes": "--bayes", "Level": "--level", "At": "--at", "Horizon": "--horizon", "Seasons": "--season",
	"Folds": "--folds", "By": "--fold-by", "Blocks": "--fold-blocks", "ForecastBy": "--by", "BacktestForecast": "--backtest",
	"Bases": "--bases", "Budget": "--budget", "TimeLimit": "--time-limit", "Iterations": "--iterations", "NoScale": "--no-scale",
	"Map": "--map", "Show": "--show", "Above": "--above", "Directions": "--directions", "Cutoff": "--cutoff", "Bins": "--bins",
	"Goals": "--goals", "Noisy": "--noisy",
	"Classify": "--likelihood probit", "Fit": "gpnb fit",
}

// goCall matches gp.Name, and any number or texts in its brackets.
var goCall = regexp.MustCompile(`\bgp\.([A-Z]\w*)(?:\(("[^"]*"(?:, "[^"]*")*|[\w.+-]*)\))?`)

var shellWord = regexp.MustCompile(`^"[\w.,-]+"$`)

// withFlags rewrites a message for the command line: gp.Method("sparse") becomes --method sparse.
func withFlags(message string) string {
	return goCall.ReplaceAllStringFunc(message, func(call string) string {
		parts := goCall.FindStringSubmatch(call)
		flag, argument := flagsFor[parts[1]], strings.ReplaceAll(parts[2], `", "`, ",")
		if flag == "" {
			return call
		}
		if shellWord.MatchString(argument) {
			argument = strings.Trim(argument, `"`)
		}
		return strings.TrimSpace(flag + " " + argument)
	})
}

// allWithFlags never returns nil, which JSON would write as null.
func allWithFlags(messages []string) []string {
	rewritten := make([]string, len(messages))
	for i, m := range messages {
		rewritten[i] = withFlags(m)
	}
	return rewritten
}

// notesWithFlags rewrites the notes in a result's text.
func notesWithFlags(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "note: ") {
			lines[i] = withFlags(line)
		}
	}
	return strings.Join(lines, "\n")
}
