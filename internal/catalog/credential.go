package catalog

// SecretPlaces returns where a program of this call takes a secret, beyond what package credential has built in.
func (a *Analysis) SecretPlaces(program string) []string {
	if known := a.library.entries[program]; known.Entry != nil {
		return known.Secrets
	}
	return nil
}
