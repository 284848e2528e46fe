"""The clouds' own command lines."""

from itertools import dropwhile, takewhile

from belay.gate.hosts import is_local
from belay.gate.rules.rule import Rule, mentions
from belay.gate.shell.command import Command, is_one_of
from belay.gate.unknown import UNKNOWN

_CHANGES = "changes cloud resources"
_STORAGE = "changes files in cloud storage"
# aws and az have thousands of verbs that write, so it is their reads that are listed.
_AWS_READS = """describe* list* get* batch-get-* head-* ls cp mv sync wait scan query search* lookup-* filter-* select-*
    tail validate-* simulate-* estimate-* check-* test-* preview-* generate-* decode-* detect-* verify* view-* download*
    presign assume-* login logout package encrypt decrypt receive-message start-query* stop-query start-session
    start-live-tail update-kubeconfig help"""
_AWS_VALUED = """--profile --region --output --query --endpoint-url --endpoint --color --ca-bundle --cli-read-timeout
    --cli-connect-timeout --cli-binary-format"""
_AZ_READS = """list* show* get* check* download* exists wait query tail what-if validate export browse login
    version find status generate-sas url ssh install-cli"""
_VERBS = """create delete deploy update patch destroy remove rm set add start stop restart reset resize scale import
    submit publish enable disable execute up swap purge deallocate restore rollback promote apply replace upload
    terminate snapshot upgrade suspend resume cancel undelete move migrate clone failover call invoke create-*
    attach-* detach-* cancel-* reboot rebuild poweroff shutdown delete-* update-* set-* add-* remove-* upload-*
    config-zip"""
_READS = "list ls describe show get read access logs tail download what-if validate list-* get-* show-* -h"
_LOCAL_GROUPS = (
    "config|configure|auth|account|components|extension|bicep|emulators|context, alpha|beta config|emulators"
)
_COPY_VALUED = """--exclude --include --profile --region --acl --cache-control --content-type --endpoint-url --sse
    --storage-class --metadata --project --transfers --config --filter -x -h"""


def _is_real_aws(command: Command) -> bool:
    endpoint = command.split(_AWS_VALUED).value("--endpoint-url --endpoint") or command.scope.get("AWS_ENDPOINT_URL")
    return not (endpoint and is_local(endpoint))


def _aws_writes(command: Command) -> bool:
    service, verb, *_ = [*command.split(_AWS_VALUED).operands, "help", "help"]
    reads = service in ("configure", "history") or is_one_of(verb, _AWS_READS.split()) or command.args[-1:] == ["help"]
    return not reads and _is_real_aws(command)


def _az_writes(command: Command) -> bool:
    words = dropwhile(lambda arg: arg.startswith("-"), command.args)
    path = list(takewhile(lambda arg: not arg.startswith("-"), words))
    if path == ["rest"]:
        return command.split("-m --method").value("-m --method").lower() not in ("", "get", "head")
    return len(path) > 1 and not is_one_of(path[-1], _AZ_READS.split()) and command.after(_LOCAL_GROUPS) is None


def _copies_to_storage(command: Command) -> bool:
    operands = command.split(_COPY_VALUED).operands
    touched = operands if {"mv", "move", "moveto"} & set(operands[:2]) else operands[-1:]
    return any(":" in operand for operand in touched) or (
        operands[-1].startswith(UNKNOWN) and ":" not in "".join(operands)
    )


def _changes_resources(command: Command) -> bool:
    if command.after(_LOCAL_GROUPS) is not None:
        return False
    if command.after("workflows|jobs run, scheduler jobs run") is not None:  # elsewhere `run` is a group
        return True
    if command.program == "gcloud" and command.args[:1] == ["deploy"]:  # a group here, and a verb elsewhere
        command = command._replace(argv=command.args)
    return mentions(_VERBS, but=_READS)(command)


RULES = [
    Rule(
        "aws",
        "",
        _CHANGES,
        unless="--generate-cli-skeleton --no-execute-changeset",
        when=_aws_writes,
        asks=["aws ec2 terminate-instances --instance-ids i-1", "aws --region eu-west-1 s3 rb s3://a"],
        passes=["aws ec2 describe-instances", "aws --endpoint-url http://localhost:4566 s3 mb s3://a"],
    ),
    Rule(
        "aws gcloud gsutil s3cmd s5cmd rclone azcopy ossutil",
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
        "gcloud doctl hcloud oci linode-cli scw ibmcloud openstack vultr-cli databricks civo aliyun yc linode",
        "",
        _CHANGES,
        unless="--validate-only",
        when=_changes_resources,
        asks=["gcloud app deploy", "doctl compute droplet delete 1"],
        passes=["gcloud run services describe deploy", "gcloud config set project a"],
    ),
    Rule(
        "az",
        "",
        _CHANGES,
        unless="--what-if -h --no-push",
        when=_az_writes,
        asks=["az webapp config appsettings set -n a", "az rest --method delete --url a"],
        passes=["az vm list", "az account set -s a", "az acr login -n a"],
    ),
    Rule(
        "bq",
        "rm|mk|load|update|cp|truncate",
        _CHANGES,
        asks=["bq rm -r -f sales"],
        passes=["bq ls"],
    ),
]
