-- What a team keeps beside the journal. `handrail team init` runs this, and may run it again.

CREATE TABLE IF NOT EXISTS frames (
    session text,
    name text,
    content bytea NOT NULL,
    PRIMARY KEY (session, name)
);
ALTER TABLE frames ALTER content SET STORAGE EXTERNAL;  -- already compressed

CREATE TABLE IF NOT EXISTS signers (
    key text PRIMARY KEY,
    login text NOT NULL DEFAULT session_user
);

-- A start, a command or a worker's word. Nobody is granted the author column, so it is always the login.
CREATE TABLE IF NOT EXISTS orders (
    id text PRIMARY KEY CHECK (length(id) <= 32),
    number bigint GENERATED ALWAYS AS IDENTITY,
    at timestamptz NOT NULL DEFAULT now(),
    author text NOT NULL DEFAULT session_user,
    kind text NOT NULL CHECK (kind IN ('start', 'command', 'word')),
    session text NOT NULL CHECK (session ~ '^[0-9a-f]{12}$'),
    body bytea NOT NULL CHECK (length(body) <= 256 * 1024 * 1024),
    refusal text  -- null while it waits, empty once it is carried out
);
CREATE INDEX IF NOT EXISTS orders_waiting ON orders (number) WHERE refusal IS NULL;

-- Sessions with the same lineup, which are the rows of one task list, run in one job.
CREATE TABLE IF NOT EXISTS placements (
    session text PRIMARY KEY,
    lineup text NOT NULL,
    number bigint GENERATED ALWAYS AS IDENTITY,
    activity text NOT NULL DEFAULT '',
    gives_back_at double precision
);

CREATE UNLOGGED TABLE IF NOT EXISTS seats (
    id text PRIMARY KEY,
    person text NOT NULL,
    claim text UNIQUE,
    until timestamptz NOT NULL
);

-- Keeps a window's seat for a few seconds more, with the claim unless another seat has it.
CREATE OR REPLACE FUNCTION attend(seat text, wanted text, seconds double precision) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    had text;
    granted text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('handrail seats'));
    DELETE FROM seats WHERE until < now();
    seat := session_user || ' ' || seat;
    SELECT claim INTO had FROM seats WHERE id = seat;
    SELECT nullif(wanted, '') INTO granted
        WHERE NOT EXISTS (SELECT FROM seats WHERE claim = wanted AND id <> seat);
    INSERT INTO seats VALUES (seat, session_user, granted, now() + least(seconds, 60) * interval '1 second')
        ON CONFLICT (id) DO UPDATE SET claim = excluded.claim, until = excluded.until;
    IF had IS DISTINCT FROM granted OR seconds = 0 THEN
        PERFORM pg_notify('handrail_desks', '');
    END IF;
END $$;

-- Notices carry no content. They only say that it is worth looking.
CREATE OR REPLACE FUNCTION give_notice() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify(TG_ARGV[0], '');
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER appended AFTER INSERT ON events
    FOR EACH ROW EXECUTE FUNCTION give_notice('handrail_desks');
CREATE OR REPLACE TRIGGER answered AFTER UPDATE ON orders
    FOR EACH ROW EXECUTE FUNCTION give_notice('handrail_desks');
CREATE OR REPLACE TRIGGER submitted AFTER INSERT ON orders
    FOR EACH ROW EXECUTE FUNCTION give_notice('handrail_workers');
