package cli

import "github.com/spf13/cobra"

func (s *session) playCommand() *cobra.Command {
	return &cobra.Command{Use: "play", Hidden: true}
}
