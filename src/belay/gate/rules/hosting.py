"""Hosting platforms."""

from belay.gate.rules.rule import Rule, except_for
from belay.gate.shell.command import Command

_HOSTED = "deploys or changes a hosted app"


def _bare_vercel(command: Command) -> bool:
    """With no verb, or just a folder, `vercel` deploys."""
    valued = "-t --token -S --scope --cwd -e --env -b --build-env -m --meta -A --local-config --target --name"
    first = [*command.split(valued).operands, "."][0]
    return first in ("dist", "build", "out", "public") or first.startswith((".", "/")) or command.has("--prod")


RULES = [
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
        "vercel vc",
        "deploy|redeploy|promote|rollback|remove|rm, env|domains|dns|alias|project add|set|update|rm|remove|buy,"
        "alias * *",
        _HOSTED,
        asks=["vercel env rm KEY production"],
        passes=["vercel env pull"],
    ),
    Rule(
        "netlify ntl netlify-cli",
        "deploy|sites:create|sites:delete|env:set|env:unset|env:import|env:clone,"
        "api create*|update*|delete*|restore*|rollback*",
        _HOSTED,
        asks=["netlify deploy"],
        passes=["netlify dev", "netlify env:list"],
    ),
    Rule(
        "fly flyctl",
        "deploy|launch|destroy, scale count|vm|memory, secrets set|unset|import|deploy, certs|ips add|remove|release,"
        "apps|app|machine|machines|m|volumes|volume|vol|postgres|pg create|destroy|delete|restart|stop|run|update",
        _HOSTED,
        unless="--build-only --no-deploy",
        asks=["fly secrets set A=b", "flyctl apps destroy a"],
        passes=["fly status", "fly scale show"],
    ),
    Rule(
        "heroku",
        "create|destroy|restart|rollback|*:create|*:destroy|*:set|*:unset|*:add|*:remove|*:scale|*:restart|*:reset"
        "|*:push|*:release|*:rollback|*:promote|*:restore|*:stop|*:rename|*:delete|*:upgrade|*:copy|*:clear|maintenance:on|maintenance:off",
        _HOSTED,
        asks=["heroku config:set A=b", "heroku pg:reset DATABASE"],
        passes=["heroku logs --tail", "heroku config:get A"],
    ),
    Rule(
        "wrangler",
        "deploy|publish|delete|rollback|kv:*, pages|versions|triggers deploy|publish|upload, secret put|delete|bulk,"
        "d1|queues create|delete, kv|r2|pages * put|delete|create",
        _HOSTED,
        unless="--local",
        when=except_for("kv:* list|get"),
        asks=["wrangler deploy", "wrangler pages deploy dist", "wrangler r2 bucket delete a"],
        passes=["wrangler dev", "wrangler kv key get a"],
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
        "firebase firebase-tools",
        "deploy|*:deploy|*:delete|*:remove|*:disable|*:set|*:distribute",
        _HOSTED,
        asks=["firebase deploy --only hosting"],
        passes=["firebase emulators:start"],
    ),
    Rule(
        "supabase",
        "db|config push, functions|projects|branches deploy|delete, secrets set|unset",
        _HOSTED,
        unless="--local",
        asks=["supabase db push", "supabase functions deploy a"],
        passes=["supabase start", "supabase db diff"],
    ),
    Rule(
        "railway kamal cap cf deployctl modal convex dokku caprover koyeb"
        " scalingo clever platform upsun swa zeabur render shopify dep func",
        "up|down|deploy|redeploy|rollback|remove|delete|push, production|staging deploy|deploy:*,"
        "deploys create, theme|app push|deploy|publish, azure functionapp publish",
        _HOSTED,
        asks=["railway up", "kamal deploy", "cap production deploy", "modal deploy app.py"],
        passes=["railway logs", "kamal config", "convex dev"],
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
    Rule(
        "pscale neonctl neon turso",
        "database|branch|branches|projects|databases|db|deploy-request delete|destroy|reset|deploy",
        "changes a hosted database",
        asks=["turso db destroy app", "neonctl branches delete a"],
        passes=["pscale branch list app"],
    ),
    Rule(
        "stripe twilio",
        "post|delete|*:create|*:remove, * create|update|delete|cancel",
        "changes an account with a payment or messaging service",
        asks=["stripe refunds create --charge a", "twilio api:core:messages:create --to 1"],
        passes=["stripe listen", "stripe customers list"],
    ),
]
