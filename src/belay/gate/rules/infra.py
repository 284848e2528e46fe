"""Provisioning tools and clusters."""

from belay.gate.rules.rule import Rule, except_for

_PROVISIONS = "changes live infrastructure"
_CLUSTER = "changes a cluster"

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
        "up|update|destroy|down|import|cancel, stack rm, state delete",
        _PROVISIONS,
        unless="--preview-only",
        asks=["pulumi up --yes"],
        passes=["pulumi preview"],
    ),
    Rule(
        "cdk aws-cdk cdktf sam serverless sls sst copilot azd chalice zappa amplify ampx eb",
        "deploy|destroy|delete|remove|bootstrap|sync|rollback|up|down|provision|push|publish|terminate|undeploy,"
        "svc|env|app|job deploy|delete",
        _PROVISIONS,
        asks=["cdk deploy --all", "sam delete", "sls deploy", "azd up"],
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
        "nomad vault consul",
        "run|stop|write|delete, job run|stop|revert, kv put|patch|delete|destroy, kv metadata delete",
        _PROVISIONS,
        asks=["nomad job run web.hcl", "vault kv put secret/a b=c"],
        passes=["nomad job plan web.hcl", "vault kv get secret/a"],
    ),
    Rule(
        "docker",
        "stack deploy|rm|remove, service create|update|rm|scale|rollback",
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
        when=lambda command: command.split("-m").value("-m") not in ("ping", "setup", "debug", "stat"),
        asks=["ansible web -m service -a 'name=app state=restarted'"],
        passes=["ansible all -m ping"],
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
]
