package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

var (
	kubectlHost      = option.New("ansible_host")
	kubectlPod       = option.New("ansible_kubectl_pod K8S_AUTH_POD")
	kubectlContainer = option.New("ansible_kubectl_container K8S_AUTH_CONTAINER")
	kubectlExtraArgs = option.New("ansible_kubectl_extra_args K8S_AUTH_EXTRA_ARGS")
	kubectlEnv       = option.New("ansible_kubectl_local_env_vars")
	kubectlConfig    = option.New("ansible_kubectl_kubeconfig ansible_kubectl_config K8S_AUTH_KUBECONFIG")
	kubectlVerify    = option.New("ansible_kubectl_verify_ssl ansible_kubectl_validate_certs K8S_AUTH_VERIFY_SSL")
	kubectlUsername  = option.New("ansible_kubectl_username ansible_kubectl_user K8S_AUTH_USERNAME")
	kubectlPassword  = option.NewSecret("ansible_kubectl_password K8S_AUTH_PASSWORD")
	kubectlToken     = option.NewSecret("ansible_kubectl_token ansible_kubectl_api_key K8S_AUTH_TOKEN K8S_AUTH_API_KEY")

	kubectlFlags = []struct {
		name   string
		option *option.Option
	}{
		{"-n", option.New("ansible_kubectl_namespace K8S_AUTH_NAMESPACE")},
		{"--context", option.New("ansible_kubectl_context K8S_AUTH_CONTEXT")},
		{"--server", option.New("ansible_kubectl_host ansible_kubectl_server K8S_AUTH_HOST K8S_AUTH_SERVER")},
		{"--client-certificate", option.New("ansible_kubectl_cert_file ansible_kubectl_client_cert K8S_AUTH_CERT_FILE")},
		{"--client-key", option.New("ansible_kubectl_key_file ansible_kubectl_client_key K8S_AUTH_KEY_FILE")},
		{"--certificate-authority", option.New("ansible_kubectl_ssl_ca_cert ansible_kubectl_ca_cert K8S_AUTH_SSL_CA_CERT")},
	}
)

func init() {
	register(&connector{name: "kubectl", collection: "kubernetes.core", resolve: resolveKubectl})
}

// kubectl holds the arguments that follow the program's name, and what must reach it through files.
type kubectl struct {
	args, env words
	// The configuration is a file's path, or JSON.
	configPath, configText string
	credentials            kubeCredentials
}

type kubeCredentials struct {
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	Token    string `json:"token,omitempty"`
}

func resolveKubectl(s *option.Source) Route {
	k := kubectl{
		env:         joinWords(s.Environment(kubectlEnv)),
		credentials: kubeCredentials{s.Text(kubectlUsername, ""), s.Secret(kubectlPassword, ""), s.Secret(kubectlToken, "")},
	}
	_, given := s.Value(kubectlConfig)
	if _, isMapping := value.AsMap(given); isMapping {
		text, err := value.AppendJSON(nil, given, value.JSONOptions{})
		s.Fail(err)
		k.configText = string(text)
		s.Withhold(kubectlConfig)
	} else {
		k.configPath = s.Config.ExpandUser(s.Text(kubectlConfig, ""))
	}
	var options []string
	for _, f := range kubectlFlags {
		options = append(options, flag(f.name, s.Text(f.option, ""))...)
	}
	if _, verify := s.Value(kubectlVerify); verify != nil && verify != "" {
		options = append(options, fmt.Sprint("--insecure-skip-tls-verify=", !s.Boolean(kubectlVerify, true)))
	}
	podOption := kubectlPod
	if s.Text(kubectlPod, "") == "" {
		podOption = kubectlHost
	}
	pod := instanceName(s, podOption)
	k.args = joinWords(options, splitOption(s, kubectlExtraArgs, ""), []string{"exec", "-i", pod},
		flag("-c", s.Text(kubectlContainer, "")), []string{"--", Shell(s)})
	return Route{Endpoint: Endpoint{Host: pod, Timeout: defaultTimeout(s), Dialer: k}}
}

func (k kubectl) Dial(ctx context.Context, shared *Shared, e Endpoint) (*Connection, error) {
	if k.configText == "" && k.credentials == (kubeCredentials{}) {
		args := joinWords([]string{"kubectl"}, flag("--kubeconfig", k.configPath), k.args.list())
		return program{args: args, env: k.env}.Dial(ctx, shared, e)
	}
	dir, err := os.MkdirTemp("", "playwarden-kubectl-")
	if err != nil {
		return nil, SetupError{err}
	}
	p, err := k.withFiles(dir, shared)
	if err != nil {
		return nil, SetupError{errors.Join(err, os.RemoveAll(dir))}
	}
	connection, err := p.Dial(ctx, shared, e)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	connection.Transport = withFolder{p, dir}
	return connection, nil
}

// withFiles writes the secrets to a private folder, since anyone on the controller can read a program's arguments.
// kubectl merges the files that KUBECONFIG lists, so the credentials can be a user in a file of their own.
func (k kubectl) withFiles(dir string, shared *Shared) (program, error) {
	config, err := k.configFiles(dir, shared)
	if err != nil {
		return program{}, err
	}
	args := []string{"kubectl"}
	if k.credentials != (kubeCredentials{}) {
		const user = "playwarden"
		credentials, _ := json.Marshal(k.credentials) // Strings always have a JSON form.
		text := fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "users": [{"name": %q, "user": %s}]}`, user, credentials)
		path := filepath.Join(dir, "credentials")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return program{}, err
		}
		args, config = append(args, "--user", user), path+":"+config
	}
	return program{args: joinWords(args, k.args.list()), env: joinWords(k.env.list(), []string{"KUBECONFIG=" + config})}, nil
}

// configFiles returns the user's configuration as a value for KUBECONFIG.
func (k kubectl) configFiles(dir string, shared *Shared) (string, error) {
	if k.configText != "" {
		path := filepath.Join(dir, "config")
		return path, os.WriteFile(path, []byte(k.configText), 0o600)
	}
	if k.configPath != "" {
		_, err := os.Stat(k.configPath) // kubectl passes over a missing file in KUBECONFIG.
		return k.configPath, err
	}
	paths := os.Getenv("KUBECONFIG")
	for _, entry := range k.env.list() {
		if text, ok := strings.CutPrefix(entry, "KUBECONFIG="); ok {
			paths = text
		}
	}
	return cmp.Or(paths, shared.Config.ExpandUser("~/.kube/config")), nil
}

// withFolder is a transport whose private folder goes when it is closed.
type withFolder struct {
	program
	dir string
}

func (t withFolder) Close() { _ = os.RemoveAll(t.dir) }
