package cli

import "github.com/spf13/cobra"

func (s *session) showCommand() *cobra.Command {
	return &cobra.Command{Use: "show", Hidden: true}
}
