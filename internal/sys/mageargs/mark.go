package mageargs

// Mark goes before a translated command line, so that the commands which Kingmaker suggests are spelt for Mage.
// It is a word and not a variable, which the programs that Kingmaker runs would inherit.
const Mark = "__mage"
