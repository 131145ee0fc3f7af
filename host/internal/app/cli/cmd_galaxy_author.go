package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/app/galaxy"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/skeleton"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

func galaxyInitCommand(a *app, about content) *cobra.Command {
	o := skeleton.Options{Collection: about == collectionContent}
	noun, from, ignore := "role", config.GalaxyRoleSkeleton, config.GalaxyRoleSkeletonIgnore
	if o.Collection {
		noun, from, ignore = "collection", config.GalaxyCollectionSkeleton, config.GalaxyCollectionSkeletonIgnore
	}
	var project projectFlags
	roleType := "default"
	command := &cobra.Command{
		Use:   "init [flags] NAME",
		Short: "Start a new " + noun,
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			if roleType != "default" {
				return &exit{exitOptions, diag.Errorf(diag.Pos{}, "--type %s is not supported", roleType).WithHint("name a skeleton with --role-skeleton")}
			}
			opened, err := project.openWith(a, &vault.Keyring{})
			if err != nil {
				return err
			}
			defer opened.Close()
			o.Name, o.Templar, o.Vars = names[0], opened.Templar, opened.ExtraVars
			o.Parent, o.From, o.Ignore = a.config.Path(o.Parent), a.config.ExpandUser(cmp.Or(o.From, from.Get(a.config))), ignore.Get(a.config)
			if err := skeleton.Create(o); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "- the %s %s was created successfully\n", noun, o.Name)
			return nil
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&o.Force, "force", "f", false, "replace the folder if it exists")
	flags.StringVar(&o.Parent, "init-path", ".", "the `folder` to make it in")
	flags.StringVar(&o.From, noun+"-skeleton", "", "a `folder` to copy, whose .j2 files are rendered")
	flags.StringArrayVarP(&project.extraVars, "extra-vars", "e", nil, "variables for the skeleton, as key=value, JSON, YAML or @FILE")
	if !o.Collection {
		flags.Bool("offline", false, "has no effect: no server is ever asked")
		flags.StringVar(&roleType, "type", roleType, "only default is supported")
	}
	return command
}

func galaxyBuildCommand(a *app) *cobra.Command {
	var into string
	var force bool
	command := &cobra.Command{
		Use:   "build [flags] [FOLDER...]",
		Short: "Pack a collection into an archive, as its galaxy.yml says",
		RunE: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				dirs = []string{"."}
			}
			for _, dir := range dirs {
				name, path, err := galaxy.Build(a.config.Path(dir), a.config.Path(into), force, a.warn)
				if err != nil {
					return err
				}
				fmt.Fprintf(a.stdout, "Created collection for %s at %s\n", name, path)
			}
			return nil
		},
	}
	command.Flags().BoolVarP(&force, "force", "f", false, "replace the archive if it exists")
	command.Flags().StringVar(&into, "output-path", ".", "the `folder` for the archive")
	return command
}
