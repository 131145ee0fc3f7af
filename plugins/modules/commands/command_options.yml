# The options that command and shell share.
- {name: cmd, description: The command line. It can also be the task's free-form text.}
- {name: argv, type: list, elements: str, description: "The command as a list of words, in place of cmd."}
- {name: chdir, type: path, description: The folder to run in.}
- {name: creates, type: path, description: "A path or shell pattern. If anything matches, the command does not run."}
- {name: removes, type: path, description: "A path or shell pattern. If nothing matches, the command does not run."}
- {name: stdin, description: Text for the command's standard input.}
- {name: stdin_add_newline, type: bool, default: true, description: End that text with a newline.}
- {name: strip_empty_ends, type: bool, default: true, description: Drop the line ends that close stdout and stderr.}
