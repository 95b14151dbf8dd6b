package targets

// Names lists every target and command, for tests that must cover them all.
func Names() (names []string) {
	for _, target := range everyTarget.Targets {
		names = append(names, target.Name)
	}
	for _, command := range everyTarget.Commands {
		names = append(names, command.Name)
	}
	return names
}
