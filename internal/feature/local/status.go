// Package local is the provider "local": an open model that Hearth downloads,
// and runs in a llama-server of its own.
package local

// State is how far the local model has come.
type State string

// The states.
const (
	Absent      State = "absent"
	Downloading State = "downloading"
	Ready       State = "ready"
	Failed      State = "failed"
)

// ModelSetup is the reply of GET and POST /api/local.
type ModelSetup struct {
	Memory      int64         `json:"memory" doc:"The machine's memory in bytes, or its container's. 0 if it is unknown."`
	Choices     []ModelChoice `json:"choices"`
	Recommended string        `json:"recommended" doc:"The name of the best choice for this machine."`
	Program     LlamaServer   `json:"program"`
	State       State         `json:"state" enum:"absent,downloading,ready,failed"`
	Model       string        `json:"model,omitempty" doc:"The name of the choice that the state is about. Its provider is local."`
	Step        string        `json:"step,omitempty" enum:"program,model,start" doc:"While downloading: llama-server, the model, or its first start."`
	Done        int64         `json:"done" doc:"Bytes of this step so far."`
	Total       int64         `json:"total" doc:"Bytes of this step, or 0 if that is unknown."`
	Running     bool          `json:"running" doc:"The model is in memory."`
	Error       string        `json:"error,omitempty" doc:"What went wrong, and the next step."`
}

// ModelChoice is a model on offer.
type ModelChoice struct {
	Name       string `json:"name"`
	Label      string `json:"label"`
	Source     string `json:"source" doc:"owner/repository/file on Hugging Face, or a path."`
	License    string `json:"license,omitempty"`
	Size       int64  `json:"size" doc:"About how many bytes it has, or 0 if that is unknown."`
	Needs      int64  `json:"needs" doc:"The bytes of memory that a machine should have for it, or 0 if that is unknown."`
	Fits       bool   `json:"fits"`
	Downloaded bool   `json:"downloaded"`
}

// LlamaServer says whether llama-server is there, and how to get it.
type LlamaServer struct {
	Found          bool   `json:"found"`
	Path           string `json:"path,omitempty"`
	Downloadable   bool   `json:"downloadable" doc:"llama.cpp has an official release for this system."`
	InstallCommand string `json:"install_command" doc:"Installs it by hand."`
}

// DownloadConsent is the body of POST /api/local: what the person agreed to download.
type DownloadConsent struct {
	Model   string `json:"model,omitempty" doc:"The name of a choice. The default is the recommended one."`
	Program bool   `json:"program,omitempty" doc:"Also download llama.cpp's official release, if llama-server is missing."`
}
