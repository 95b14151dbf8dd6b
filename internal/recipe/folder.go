package recipe

// EmptyFolder is the last part of the name of an output that stands for the empty folder that it lies in.
// The graph makes that folder and no file. Only an input that has a name lists it.
const EmptyFolder = ".kingmaker-empty-folder"
