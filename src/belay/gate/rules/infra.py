"""Provisioning tools and clusters."""

from belay.gate.rules.rule import Rule, except_for, leaves_machine
from belay.shell.command import Command

_PROVISIONS = "changes live infrastructure"
_CLUSTER = "changes a cluster"
_LOOKS = "uptime df free hostname uname whoami date cat ls ps tail"


def _runs_changing_module(command: Command) -> bool:
    options = command.split("-m -a --args")
    module, line = options.value("-m"), options.value("-a --args")
    if module in ("", "command", "shell"):
        return line.partition(" ")[0] not in _LOOKS.split() or not set(line).isdisjoint(";&|>")
    return module not in ("ping", "setup", "debug", "stat")


RULES = [
    Rule(
        "terraform tofu terragrunt tf",
        "apply|destroy|apply-all|destroy-all|import|taint|untaint|force-unlock,"
        "state rm|mv|push|replace-provider, workspace delete,"
        "run-all|run apply|destroy",
        _PROVISIONS,
        asks=["terraform apply", "tofu state rm a.b", "terragrunt run-all destroy"],
        passes=["terraform plan -destroy", "terraform state list", "terraform apply -help"],
    ),
    Rule(
        "pulumi",
        "up|update|destroy|down|import|cancel, stack|env rm, state delete",
        _PROVISIONS,
        unless="--preview-only",
        asks=["pulumi up --yes"],
        passes=["pulumi preview"],
    ),
    Rule(
        "cdk cdktf sam serverless sls sst chalice zappa",
        "deploy|destroy|delete|remove|bootstrap|sync|rollback|publish|update|undeploy|watch|s3sync, secret set|remove",
        _PROVISIONS,
        unless="--show-template --no-execute-changeset --no-execute",
        asks=["cdk deploy --all", "sam delete", "sls deploy"],
        passes=["cdk synth", "sam local invoke", "serverless package"],
    ),
    Rule(
        "kubectl oc k",
        "apply|create|delete|replace|patch|edit|scale|autoscale|expose|run|set|label|annotate|taint|drain|cordon"
        "|uncordon|new-app|start-build, rollout restart|undo|pause|resume, certificate approve|deny,"
        "argo rollouts promote|abort|undo|restart",
        _CLUSTER,
        unless="--local --list",
        when=except_for("apply view-last-applied, create token"),
        asks=["kubectl apply -f k8s", "kubectl -n prod rollout restart deploy/a", "kubectl delete --dry-run=none ns a"],
        passes=["kubectl get pods", "kubectl rollout status deploy/a", "kubectl config set-context a"],
    ),
    Rule(
        "helm helmfile",
        "install|upgrade|uninstall|delete|del|un|rollback|apply|sync|destroy",
        _CLUSTER,
        asks=["helm uninstall web", "helmfile -e prod apply"],
        passes=["helm repo update", "helm plugin install diff", "helm diff upgrade web ."],
    ),
    Rule(
        "argocd flux skaffold kapp eksctl kops istioctl linkerd velero tk kn devspace garden okteto werf kubeadm",
        "create|delete|deploy|run|apply|install|reset|purge|converge|bootstrap|reconcile|suspend|resume|upgrade|scale|uninstall,"
        "app|service|backup|restore create|delete|sync|set|rollback|update",
        _CLUSTER,
        unless="--export",
        asks=["argocd app sync web", "eksctl delete cluster a", "flux reconcile ks web", "skaffold run"],
        passes=["argocd app diff web", "eksctl get cluster", "flux create source git a --export"],
    ),
    Rule(
        "nomad",
        "run|stop, job run|revert",
        _PROVISIONS,
        asks=["nomad job run web.hcl"],
        passes=["nomad job plan web.hcl"],
    ),
    Rule(
        "docker",
        "stack deploy|rm|remove, service create|update|rm|scale|rollback, secret|config|node rm|remove",
        _CLUSTER,
        asks=["docker stack deploy -c a.yml web"],
        passes=["docker service ls"],
    ),
    Rule(
        "ansible-playbook",
        "",
        "changes other machines",
        unless="--check -C --syntax-check --list-tasks --list-hosts --list-tags --version -h",
        asks=["ansible-playbook -i prod site.yml"],
        passes=["ansible-playbook site.yml --check"],
    ),
    Rule(
        "ansible",
        "",
        "changes other machines",
        needs="-a --args",
        unless="--check -C",
        when=_runs_changing_module,
        asks=["ansible web -m service -a 'name=app state=restarted'"],
        passes=["ansible all -m ping", "ansible all -a uptime"],
    ),
    Rule(
        "salt salt-ssh",
        "* state.apply|state.highstate|state.sls|pkg.install|pkg.remove|service.restart|service.stop|system.reboot",
        "changes other machines",
        unless="test",
        asks=["salt 'web*' state.apply"],
        passes=["salt '*' test.ping", "salt '*' state.apply test=True"],
    ),
    Rule(
        "packer",
        "build",
        "builds a machine image in a cloud",
        asks=["packer build a.pkr.hcl"],
        passes=["packer validate ."],
    ),
    Rule(
        "kops",
        "update|rolling-update|replace",
        _CLUSTER,
        needs="--yes -y",
        asks=["kops update cluster --yes"],
        passes=["kops update cluster"],
    ),
    Rule(
        "nixos-rebuild",
        "switch|boot|test",
        "changes other machines",
        needs="--target-host",
        asks=["nixos-rebuild switch --target-host web"],
        passes=["nixos-rebuild build"],
    ),
    Rule(
        "kafka-topics kafka-topics.sh kafka-configs kafka-configs.sh kafka-consumer-groups kafka-consumer-groups.sh",
        "",
        _CLUSTER,
        needs="--create --alter --delete --execute",
        when=leaves_machine,
        asks=["kafka-topics --bootstrap-server k.example.com:9092 --delete --topic a"],
        passes=["kafka-topics --bootstrap-server localhost:9092 --delete --topic a"],
    ),
]
