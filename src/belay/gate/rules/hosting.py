"""Hosting platforms and other hosted services."""

from belay.gate.rules.rule import Rule, except_for
from belay.gate.rules.verbs import changes_service
from belay.shell.command import Command

_HOSTED = "deploys or changes a hosted app"
# Clients of one service each. Naming one here is enough: its subcommands are judged by their verbs.
_CLIENTS = """gcloud doctl hcloud oci linode linode-cli scw ibmcloud openstack vultr-cli civo aliyun yc exo upctl
    ovhcloud vercel vc netlify ntl fly flyctl heroku wrangler firebase supabase railway render kamal cf deployctl modal
    convex dokku caprover koyeb scalingo clever platform upsun swa zeabur shopify dep func aptible northflank qovery
    porter fastly akamai flarectl amplify ampx eb copilot azd appwrite nhost sanity contentful terminus vapor sky
    runpodctl pscale neonctl neon turso atlas upstash avn ccloud databricks astro confluent temporal sf sfdx rancher
    talosctl nomad vault consul doppler infisical auth0 stripe twilio b2 wandb kaggle hf huggingface-cli hasura
    ecs-cli"""
# These have the verbs of a change, but act on this machine.
_LOCAL = "version upgrade, db start, cache delete|rm, functions:create|functions:invoke"


def _bare_vercel(command: Command) -> bool:
    """With no verb, or just a folder, `vercel` deploys."""
    valued = "-t --token -S --scope --cwd -e --env -b --build-env -m --meta -A --local-config --target --name"
    first = [*command.split(valued).operands, "."][0]
    return first in ("dist", "build", "out", "public") or first.startswith((".", "/")) or command.has("--prod")


RULES = [
    Rule(
        _CLIENTS,
        "",
        "deploys or changes something on a hosted service",
        unless="--build-only --no-deploy --validate-only --check-only",
        when=lambda command: command.after(_LOCAL) is None and changes_service(command),
        asks=["fly secrets set A=b", "netlify blobs:delete a b", "doctl compute droplet delete 1", "railway up"],
        passes=[
            "gcloud run services describe deploy",
            "gcloud deploy releases list",
            "railway run npm start",
            "fly status",
        ],
    ),
    Rule(
        "heroku dokku firebase",
        "create|*config:set|*config:unset|maintenance:on|maintenance:off",
        _HOSTED,
        asks=["heroku config:set A=b"],
        passes=["heroku config:get A"],
    ),
    Rule(
        "netlify ntl",
        "api create*|update*|delete*|restore*|rollback*",
        _HOSTED,
        asks=["netlify api deleteSite"],
        passes=["netlify api listSites"],
    ),
    Rule(
        "railway",
        "variables",
        _HOSTED,
        needs="--set",
        asks=["railway variables --set A=b"],
        passes=["railway variables"],
    ),
    Rule(
        "fly flyctl gcloud databricks",
        "machine|machines|m|workflows|jobs run|run-now|execute, scheduler|run jobs run|execute",
        "starts a job on a hosted service",
        asks=["gcloud workflows run a"],
        passes=["gcloud run jobs list"],
    ),
    Rule(
        "supabase",
        "config push, migration up|down|repair",
        "changes a hosted database",
        when=lambda command: command.has("--linked") or not {"push", "repair"}.isdisjoint(command.args),
        asks=["supabase migration up --linked"],
        passes=["supabase migration up"],
    ),
    Rule(
        "kaggle",
        "datasets version",
        "publishes a new version of a dataset",
        asks=["kaggle datasets version -m fix"],
        passes=["kaggle datasets download a/b"],
    ),
    Rule(
        "cap",
        "* deploy|deploy:*",
        _HOSTED,
        asks=["cap production deploy"],
        passes=["npx cap sync ios"],
    ),
    Rule(
        "vercel vc",
        "",
        _HOSTED,
        unless="-v --version -h",
        when=lambda command: _bare_vercel(command) and except_for("build|pull|ls|list|logs|env|dev")(command),
        asks=["vercel", "vercel ./site --prod"],
        passes=["vercel build --prod", "vercel ls", "vercel --version"],
    ),
    Rule(
        "wrangler",
        "d1 execute, d1 migrations apply",
        "changes a hosted database",
        needs="--remote",
        when=lambda command: not command.split("--command").value("--command").lower().startswith("select"),
        asks=["wrangler d1 migrations apply db --remote"],
        passes=["wrangler d1 execute db --local --file a.sql", "wrangler d1 execute db --remote --command 'select 1'"],
    ),
    Rule(
        "vercel vc",
        "alias * *",
        _HOSTED,
        when=except_for("alias ls|list"),
        asks=["vercel alias a b"],
        passes=["vercel alias ls a"],
    ),
    Rule(
        "surge",
        "",
        _HOSTED,
        unless="-V --version",
        when=except_for("list|whoami|login"),
        asks=["surge dist"],
        passes=["surge list"],
    ),
]
