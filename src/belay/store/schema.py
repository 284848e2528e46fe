"""The tables. A released step never changes: a new format appends one, and migrations.py moves the rows."""

STEPS = (
    """
    CREATE TABLE loops (
        id TEXT PRIMARY KEY, slug TEXT NOT NULL, engine TEXT NOT NULL, objective TEXT NOT NULL,
        constraints TEXT NOT NULL, checks TEXT NOT NULL,
        session_id TEXT, cwd TEXT NOT NULL, root TEXT NOT NULL, env TEXT NOT NULL, log_dir TEXT NOT NULL,
        armed_at REAL NOT NULL, armed_by TEXT, passed_at_arming INTEGER NOT NULL,
        unattended INTEGER NOT NULL, protected INTEGER NOT NULL, ask_patterns TEXT NOT NULL,
        max_holds INTEGER NOT NULL, max_time_s REAL, max_cost REAL,
        holds INTEGER NOT NULL, clock_from REAL NOT NULL, spent REAL NOT NULL,
        state TEXT NOT NULL, changed_at REAL NOT NULL, cause TEXT NOT NULL, note TEXT NOT NULL,
        streak INTEGER NOT NULL, tree TEXT NOT NULL, weakened TEXT NOT NULL
    );
    CREATE INDEX loops_by_slug ON loops (slug);
    CREATE INDEX loops_by_session ON loops (session_id, state, cwd);
    CREATE INDEX loops_by_session_time ON loops (session_id, changed_at);
    CREATE INDEX loops_by_folder ON loops (cwd, changed_at);
    CREATE INDEX loops_by_project ON loops (root, state, changed_at);
    CREATE INDEX loops_by_state ON loops (state, engine, changed_at);

    CREATE TABLE rounds (
        loop_id TEXT NOT NULL, number INTEGER NOT NULL, at REAL NOT NULL, occasion TEXT NOT NULL,
        session_id TEXT, results TEXT NOT NULL,
        PRIMARY KEY (loop_id, number)
    );

    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, seen_at REAL NOT NULL, cwd TEXT NOT NULL, ended INTEGER NOT NULL,
        gated_by TEXT, scheduled TEXT NOT NULL, draft TEXT NOT NULL, draft_held INTEGER NOT NULL,
        goal_id TEXT, goal_holds INTEGER NOT NULL, stale_spent INTEGER NOT NULL
    );
    CREATE INDEX sessions_by_time ON sessions (seen_at);
    CREATE INDEX sessions_by_gate ON sessions (gated_by) WHERE gated_by IS NOT NULL;
    CREATE INDEX sessions_by_goal ON sessions (goal_id) WHERE goal_id IS NOT NULL;

    CREATE TABLE hosts (
        session_id TEXT NOT NULL, pid INTEGER NOT NULL, birth TEXT, at REAL NOT NULL, PRIMARY KEY (session_id, pid)
    );
    CREATE INDEX hosts_by_pid ON hosts (pid, at);
    CREATE INDEX hosts_by_time ON hosts (at);

    CREATE TABLE requests (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, loop_id TEXT NOT NULL, cwd TEXT NOT NULL,
        digest TEXT NOT NULL, action TEXT NOT NULL, reason TEXT NOT NULL, state TEXT NOT NULL, used_by TEXT
    );
    CREATE INDEX requests_by_digest ON requests (digest);
    CREATE INDEX requests_by_loop ON requests (loop_id, state);
    CREATE INDEX requests_by_state ON requests (state);
    CREATE INDEX requests_by_time ON requests (at);

    CREATE TABLE log (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, session_id TEXT, policy TEXT NOT NULL, answer TEXT NOT NULL,
        reason TEXT NOT NULL, excerpt TEXT NOT NULL, loop_id TEXT, call_id TEXT, UNIQUE (call_id, policy)
    );
    CREATE INDEX log_by_loop ON log (loop_id, policy);

    CREATE TABLE cap_events (session_id TEXT NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL);
    CREATE INDEX cap_events_by_subject ON cap_events (session_id, subject);
    CREATE INDEX cap_events_by_time ON cap_events (at);
    CREATE TABLE tallies (session_id TEXT PRIMARY KEY, at REAL NOT NULL, tally TEXT NOT NULL);
    CREATE INDEX tallies_by_time ON tallies (at);

    CREATE TABLE readings (session_id TEXT PRIMARY KEY, at REAL NOT NULL, cost REAL, windows TEXT NOT NULL);
    CREATE INDEX readings_by_time ON readings (at);

    CREATE TABLE proposals (
        id TEXT PRIMARY KEY, status TEXT NOT NULL, created_at REAL NOT NULL, changed_at REAL NOT NULL,
        surfaced_count INTEGER NOT NULL
    );

    CREATE TABLE memos (key TEXT PRIMARY KEY, at REAL NOT NULL, stamp TEXT NOT NULL, value TEXT NOT NULL);
    CREATE INDEX memos_by_time ON memos (at)
    """,
    # Each record is JSON, by field name. The columns beside it repeat what the indexes need.
    """
    DROP TABLE loops;
    CREATE TABLE loops (
        id TEXT PRIMARY KEY, slug TEXT NOT NULL, engine TEXT NOT NULL, session_id TEXT, cwd TEXT NOT NULL,
        root TEXT NOT NULL, state TEXT NOT NULL, changed_at REAL NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX loops_by_slug ON loops (slug);
    CREATE INDEX loops_by_session ON loops (session_id, state, cwd);
    CREATE INDEX loops_by_session_time ON loops (session_id, changed_at);
    CREATE INDEX loops_by_folder ON loops (cwd, changed_at);
    CREATE INDEX loops_by_project ON loops (root, state, changed_at);
    CREATE INDEX loops_by_state ON loops (state, engine, changed_at);

    DROP TABLE rounds;
    CREATE TABLE rounds (
        loop_id TEXT NOT NULL, number INTEGER NOT NULL, occasion TEXT NOT NULL, record TEXT NOT NULL,
        PRIMARY KEY (loop_id, number)
    );
    CREATE TABLE baselines (loop_id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE steps (
        loop_id TEXT NOT NULL, number INTEGER NOT NULL, status TEXT NOT NULL, record TEXT NOT NULL,
        PRIMARY KEY (loop_id, number)
    );
    CREATE TABLE journal (id INTEGER PRIMARY KEY, loop_id TEXT NOT NULL, record TEXT NOT NULL);
    CREATE INDEX journal_by_loop ON journal (loop_id);

    DROP TABLE sessions;
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, seen_at REAL NOT NULL, cwd TEXT NOT NULL, ended INTEGER NOT NULL,
        gated_by TEXT, goal_id TEXT, lingering INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX sessions_by_time ON sessions (seen_at);
    CREATE INDEX sessions_by_gate ON sessions (gated_by) WHERE gated_by IS NOT NULL;
    CREATE INDEX sessions_by_goal ON sessions (goal_id) WHERE goal_id IS NOT NULL;

    DELETE FROM memos
    """,
)
VERSION = len(STEPS)
