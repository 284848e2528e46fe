"""The clouds' own command lines."""

from belay.gate.hosts import is_local
from belay.gate.rules.rule import Rule, except_for, mentions
from belay.gate.shell.command import Command
from belay.gate.unknown import UNKNOWN

_CHANGES = "changes cloud resources"
_STORAGE = "changes files in cloud storage"
_AWS_VERBS = (
    "create-*|delete-*|put-*|update-*|modify-*|terminate-*|stop-*|start-*|reboot-*|run-*|attach-*|detach-*|add-*"
    "|remove-*|register-*|deregister-*|associate-*|disassociate-*|authorize-*|revoke-*|enable-*|disable-*|set-*"
    "|reset-*|restore-*|rotate-*|purge-*|send-*|publish*|invoke|deploy|execute-change-set|change-*|cancel-*|tag-*"
    "|untag-*|batch-delete-*|batch-write-*|copy-*|import-*|upload-*|release-*|schedule-*|replace-*|admin-create-*"
    "|admin-delete-*|rb|mb|rm"
)
_AWS_READS = "* start-query|stop-query|start-session|start-live-tail|update-kubeconfig|start-query-execution"
_VERBS = """create delete deploy update patch destroy remove rm set add start stop restart reset resize scale import
    submit publish enable disable execute up swap purge deallocate restore rollback promote apply replace upload
    terminate reboot rebuild poweroff shutdown create-* delete-* update-* set-* add-* remove-* upload-* config-zip"""
_READS = "list ls describe show get read access logs tail download what-if validate list-* get-* show-* -h"
_LOCAL_GROUPS = (
    "config|configure|auth|account|components|extension|bicep|emulators|context, alpha|beta config|emulators"
)
_COPY_VALUED = """--exclude --include --profile --region --acl --cache-control --content-type --endpoint-url --sse
    --storage-class --metadata --project --transfers --config --filter -x -h"""


def _is_real_aws(command: Command) -> bool:
    endpoint = command.split("--endpoint-url --endpoint").value("--endpoint-url --endpoint")
    endpoint = endpoint or command.scope.get("AWS_ENDPOINT_URL")
    return not (endpoint and is_local(endpoint)) and command.after(_AWS_READS) is None


def _copies_to_storage(command: Command) -> bool:
    operands = command.split(_COPY_VALUED).operands
    touched = operands if {"mv", "move", "moveto"} & set(operands[:2]) else operands[-1:]
    return any(":" in operand for operand in touched) or (
        operands[-1].startswith(UNKNOWN) and ":" not in "".join(operands)
    )


def _changes_resources(command: Command) -> bool:
    if command.after(_LOCAL_GROUPS) is not None:
        return False
    if command.after("acr build|run") is not None:
        return not command.has("--no-push")
    if command.program == "gcloud" and command.args[:1] == ["deploy"]:  # a group here, and a verb elsewhere
        command = command._replace(argv=command.args)
    return mentions(_VERBS, but=_READS)(command)


RULES = [
    Rule(
        "aws",
        f"* {_AWS_VERBS}",
        _CHANGES,
        unless="--generate-cli-skeleton --no-execute-changeset",
        when=lambda command: _is_real_aws(command) and command.args[-1] != "help",
        asks=["aws ec2 terminate-instances --instance-ids i-1", "aws --region eu-west-1 s3 rb s3://a"],
        passes=["aws ec2 describe-instances", "aws --endpoint-url http://localhost:4566 s3 mb s3://a"],
    ),
    Rule(
        "aws gcloud gsutil s3cmd s5cmd rclone azcopy",
        "cp|mv|sync|rsync|put|copy|copyto|move|moveto, s3|storage cp|mv|sync|rsync, compute scp",
        _STORAGE,
        unless="-n",
        when=lambda command: _copies_to_storage(command) and _is_real_aws(command),
        asks=["aws s3 sync dist s3://a --exclude '*.map'", "gsutil -m cp -r dist gs://a", "rclone sync . drive:a"],
        passes=["aws s3 cp s3://a/b .", "gsutil rsync -n dist gs://a", "rclone copy drive:a ."],
    ),
    Rule(
        "gsutil s3cmd s5cmd rclone azcopy mc",
        "rm|rb|mb|del|delete|deletefile|purge|remove, acl|iam|cors|lifecycle ch|set",
        _STORAGE,
        asks=["gsutil rm -r gs://a", "rclone purge drive:a"],
        passes=["gsutil ls gs://a"],
    ),
    Rule(
        "gcloud az doctl hcloud oci linode-cli scw ibmcloud openstack vultr-cli databricks",
        "",
        _CHANGES,
        unless="--what-if --validate-only",
        when=_changes_resources,
        asks=["gcloud app deploy", "az webapp config appsettings set -n a", "doctl compute droplet delete 1"],
        passes=["gcloud run services describe deploy", "gcloud config set project a", "az account set -s a"],
    ),
    Rule(
        "bq",
        "rm|mk|load|update|cp|truncate",
        _CHANGES,
        when=except_for("query"),
        asks=["bq rm -r -f sales"],
        passes=["bq ls"],
    ),
]
