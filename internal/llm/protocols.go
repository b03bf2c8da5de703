package llm

import (
	"encoding/json"
	"errors"
	"net/http"
)

// A protocol is one wire format.
type protocol struct {
	home, path, keyVariable string
	request                 func(model, instructions, question string) any
	sign                    func(header http.Header, key string)
	read                    func(body []byte) (reply, error)
}

type reply struct {
	text    string
	isCut   bool
	in, out int // tokens
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// mostTokens is far more than the few commands of one reply.
const mostTokens = 2048

var protocols = map[string]protocol{
	"openai": {
		home: "https://api.openai.com/v1", path: "/chat/completions", keyVariable: "OPENAI_API_KEY",
		// Reasoning models refuse a temperature and max_tokens, so neither is sent.
		request: func(model, instructions, question string) any {
			return map[string]any{"model": model, "messages": []message{{"system", instructions}, {"user", question}}}
		},
		sign: func(header http.Header, key string) {
			if key != "" {
				header.Set("Authorization", "Bearer "+key)
			}
		},
		read: readCompletion,
	},
	"anthropic": {
		home: "https://api.anthropic.com/v1", path: "/messages", keyVariable: "ANTHROPIC_API_KEY",
		request: func(model, instructions, question string) any {
			return map[string]any{"model": model, "max_tokens": mostTokens, "system": instructions, "messages": []message{{"user", question}}}
		},
		sign: func(header http.Header, key string) {
			header.Set("Anthropic-Version", "2023-06-01")
			if key != "" {
				header.Set("X-Api-Key", key)
			}
		},
		read: readMessage,
	},
}

var errNoReply = errors.New("no reply")

func readCompletion(body []byte) (reply, error) {
	var answer struct {
		Choices []struct {
			Message message
			Finish  string `json:"finish_reason"`
		}
		Usage struct {
			In  int `json:"prompt_tokens"`
			Out int `json:"completion_tokens"`
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Choices) == 0 {
		return reply{}, errNoReply
	}
	choice := answer.Choices[0]
	return reply{choice.Message.Content, choice.Finish == "length", answer.Usage.In, answer.Usage.Out}, nil
}

func readMessage(body []byte) (reply, error) {
	var answer struct {
		Content []struct{ Type, Text string }
		Stop    string `json:"stop_reason"`
		Usage   struct {
			In  int `json:"input_tokens"`
			Out int `json:"output_tokens"`
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || answer.Content == nil {
		return reply{}, errNoReply
	}
	r := reply{isCut: answer.Stop == "max_tokens", in: answer.Usage.In, out: answer.Usage.Out}
	for _, block := range answer.Content {
		if block.Type == "text" {
			r.text += block.Text
		}
	}
	return r, nil
}
