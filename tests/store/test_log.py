import pytest

from belay.base.masking import mask
from belay.store.log import MAX_ROWS
from world import OTHER_SESSION, SESSION

SECRET = "s3cr3tVALUEs3cr3tVALUE"


def answers(world, *flags):
    return [(entry["policy"], entry["answer"]) for entry in world.json("log", *flags)["entries"]]


def test_every_kind_of_decision_is_logged_and_can_be_filtered(world):
    world.arm("--unattended")
    world.stop()
    world.bash("ls")
    world.bash("git push")
    world.belay("approve", "1")
    world.tool("WebSearch")
    world.write("done", "")
    world.stop()
    assert answers(world) == [
        ("loop", "arm"),
        ("loop", "hold"),
        ("gate", "deny"),
        ("approval", "approved"),
        ("caps", "allow"),
        ("loop", "release"),
    ]
    assert answers(world, "--policy", "gate", "--session", SESSION[:8]) == [("gate", "deny")]
    assert answers(world, "--session", OTHER_SESSION) == []
    world.sql("UPDATE log SET at = at - 7200 WHERE answer != 'release'")
    assert answers(world, "--since", "1h") == [("loop", "release")]
    assert answers(world, "--until", "1h", "--limit", "1") == [("caps", "allow")]
    assert answers(world, "--until", "2020-01-01") == []


@pytest.mark.parametrize(
    "text",
    [
        'curl -H "Authorization: Bearer {}" x',
        "curl -H 'authorization: Basic {}'",
        "curl -H 'X-Api-Key: {}'",
        "curl -su me:{} x",
        """curl -d '{{"password": "{} two"}}'""",
        'curl -d "{{\\"token\\":\\"{}\\"}}"',
        "curl 'https://x.example/?a=1&access_token={}&b=2'",
        "git push https://me:{}@example.com/r.git",
        "git push https://{}@example.com/r.git",
        "NPM_TOKEN={} npm publish",
        "AWS_SECRET_ACCESS_KEY='{}' aws s3 rm x",
        "PGPASSWORD={} psql",
        "SECRET_KEY_BASE={} rails s",
        "DB_PASSWORD_PROD={} x",
        "STRIPE_KEY={} x",
        "curl -H 'X-Auth-Key: {}'",
        "uv publish --token {}",
        "twine upload -u me -p {} dist/*",
        "mysql -u root -p{} shop",
        "docker login --password={}",
        "gh secret set KEY --body {}",
        "echo ghp_{} | gh auth login",
        "curl https://hooks.slack.com/services/T1/B2/{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END",
    ],
)
def test_credentials_are_masked(text):
    assert SECRET not in mask(text.format(SECRET))


def test_a_secret_is_masked_in_a_loops_name_and_in_a_check_that_is_cut_short(world):
    check = f"DATABASE_URL=postgres://app_user:{SECRET}abc@localhost/db false"
    world.arm(check=check, objective=f"fix the login password={SECRET}")
    world.stop()
    for shown in (world.belay("log", "--json"), world.belay("report", "--markdown")):
        assert "app_user:***" in shown.stdout.replace("\\", "")
        assert SECRET[:8].lower() not in shown.stdout.lower()


@pytest.mark.parametrize(
    "text", ["git push -u origin main:main", "mkdir -p a && pytest tests/test_token.py -q", "ssh -p 22 me@host ls"]
)
def test_ordinary_commands_stay_readable(text):
    assert mask(text) == text


def test_no_secret_of_a_gated_call_reaches_the_disk(world):
    world.arm("--unattended")
    for padding in ("x" * n for n in (0, 75, 80, 85, 260)):
        world.bash(
            f"curl -X POST -A a{padding} https://me:{SECRET}@api.example.com -H 'Authorization: Bearer {SECRET}'"
        )
    assert len(answers(world, "--policy", "gate")) == 5
    stored = b"".join(path.read_bytes() for path in world.belay_dir.rglob("*") if path.is_file())
    assert SECRET[:4].encode() not in stored


def test_the_log_is_bounded(world):
    world.arm()
    world.sql("INSERT INTO log VALUES (?, 0, 's', 'gate', 'ask', '', '', NULL, NULL)", MAX_ROWS)
    world.bash("git push " + "x" * 5000)
    assert world.sql("SELECT min(id), max(length(excerpt)) FROM log") == [(MAX_ROWS, 300)]


def test_a_failure_to_log_changes_no_decision(world):
    world.arm()
    world.sql("DROP TABLE log")
    assert world.bash("git push").decision == "ask"
    assert world.tool("Agent").silent
    assert "hold 1 of" in world.stop().context
