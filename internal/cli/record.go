package cli

import "github.com/spf13/cobra"

func (s *session) recordCommand() *cobra.Command {
	return &cobra.Command{Use: "record", Hidden: true}
}
