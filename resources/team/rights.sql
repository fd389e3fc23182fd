-- Who may do what. The names in braces are filled in. Reviewers and workers are viewers too.

REVOKE ALL ON DATABASE {database} FROM PUBLIC;
REVOKE ALL ON SCHEMA public FROM PUBLIC;
REVOKE ALL ON FUNCTION attend FROM PUBLIC;

GRANT CONNECT ON DATABASE {database} TO {viewer};
GRANT USAGE ON SCHEMA public TO {viewer};
GRANT SELECT ON
    alembic_version, events, ledger, sessions, words, decisions, tidied, frames, signers, placements, seats,
    procrastinate_jobs, procrastinate_workers
    TO {viewer};

GRANT EXECUTE ON FUNCTION attend TO {reviewer};
GRANT SELECT, INSERT (id, kind, session, body), DELETE ON orders TO {reviewer}, {worker};

GRANT INSERT ON events, ledger, sessions, decisions, frames TO {worker};
GRANT INSERT (key) ON signers TO {worker};
GRANT UPDATE (body, refusal) ON orders TO {worker};
GRANT UPDATE (texts) ON events TO {worker};  -- to mask secrets
GRANT UPDATE ON sessions TO {worker};
GRANT SELECT, INSERT, UPDATE, DELETE ON
    words, checkpoints, uploads, placements,
    procrastinate_jobs, procrastinate_workers, procrastinate_events, procrastinate_periodic_defers
    TO {worker};
GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {worker};

ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY workers ON orders TO {worker} USING (true) WITH CHECK (true);
CREATE POLICY only_words ON orders AS RESTRICTIVE FOR INSERT TO {worker} WITH CHECK (kind = 'word');
CREATE POLICY see_own ON orders FOR SELECT TO {reviewer} USING (author = session_user);
CREATE POLICY submit ON orders FOR INSERT TO {reviewer} WITH CHECK (kind <> 'word');
CREATE POLICY withdraw ON orders FOR DELETE TO {reviewer} USING (author = session_user AND refusal IS NULL);

-- Once a session has closed, only the owner can change it.
ALTER TABLE sessions ENABLE ROW LEVEL SECURITY;
CREATE POLICY see ON sessions FOR SELECT USING (true);
CREATE POLICY append ON sessions FOR INSERT WITH CHECK (true);
CREATE POLICY while_open ON sessions FOR UPDATE USING (closed_at IS NULL) WITH CHECK (true);

ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY see ON events FOR SELECT USING (true);
CREATE POLICY append ON events FOR INSERT
    WITH CHECK (NOT EXISTS (SELECT FROM sessions WHERE id = session AND closed_at IS NOT NULL));
CREATE POLICY while_open ON events FOR UPDATE
    USING (EXISTS (SELECT FROM sessions WHERE id = session AND closed_at IS NULL));
