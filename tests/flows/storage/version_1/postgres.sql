SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.centre_distances (
    segment_id integer NOT NULL,
    other_segment_id integer NOT NULL,
    distance double precision,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.centre_distances IS 'hotel-rfm: one row per pair of segments.';
COMMENT ON COLUMN public.centre_distances.segment_id IS 'The lower id of the pair.';
COMMENT ON COLUMN public.centre_distances.other_segment_id IS 'The higher id.';
COMMENT ON COLUMN public.centre_distances.distance IS 'Between their centres, in the units of the features.';
COMMENT ON COLUMN public.centre_distances.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.centre_distances.as_of IS 'That run''s as-of date.';
CREATE TABLE public.grade_cutoffs (
    measure text NOT NULL,
    grade smallint NOT NULL,
    above numeric(18,4),
    up_to numeric(18,4),
    guests bigint,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.grade_cutoffs IS 'hotel-rfm: one row per measure and grade.';
COMMENT ON COLUMN public.grade_cutoffs.measure IS 'recency, frequency or monetary.';
COMMENT ON COLUMN public.grade_cutoffs.grade IS 'Higher is better.';
COMMENT ON COLUMN public.grade_cutoffs.above IS 'The grade holds values above this, in days, stays or money. Empty: no bound.';
COMMENT ON COLUMN public.grade_cutoffs.up_to IS 'It holds values up to and including this. Empty: no bound.';
COMMENT ON COLUMN public.grade_cutoffs.guests IS 'Guests with the grade.';
COMMENT ON COLUMN public.grade_cutoffs.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.grade_cutoffs.as_of IS 'That run''s as-of date.';
CREATE TABLE public.guest_history (
    guest_id text NOT NULL,
    segment_id integer,
    valid_from date NOT NULL,
    valid_to date,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.guest_history IS 'hotel-rfm: one row per spell of a guest in one segment.';
COMMENT ON COLUMN public.guest_history.guest_id IS 'The guest, after any merging of profiles.';
COMMENT ON COLUMN public.guest_history.segment_id IS 'The segment. An id keeps its meaning from night to night and is never reused.';
COMMENT ON COLUMN public.guest_history.valid_from IS 'The first night in the segment.';
COMMENT ON COLUMN public.guest_history.valid_to IS 'The first night no longer in it. Empty while the guest is still there.';
COMMENT ON COLUMN public.guest_history.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.guest_history.as_of IS 'That run''s as-of date.';
CREATE TABLE public.guest_segments (
    guest_id text NOT NULL,
    segment_id integer,
    segment_name text,
    recency_days integer,
    frequency integer,
    monetary numeric(18,4),
    r_grade smallint,
    f_grade smallint,
    m_grade smallint,
    rfm_cell text,
    first_stay date,
    last_stay date,
    stays integer,
    nights integer,
    bookings integer,
    source_rows integer,
    next_arrival date,
    likely_account boolean,
    previous_segment_id integer,
    segment_since date,
    run_id text,
    as_of date,
    note text
);
COMMENT ON TABLE public.guest_segments IS 'hotel-rfm: one row per guest.';
COMMENT ON COLUMN public.guest_segments.guest_id IS 'The guest, after any merging of profiles.';
COMMENT ON COLUMN public.guest_segments.segment_id IS 'The segment. An id keeps its meaning from night to night and is never reused.';
COMMENT ON COLUMN public.guest_segments.segment_name IS 'The segment''s name.';
COMMENT ON COLUMN public.guest_segments.recency_days IS 'R: days from the last check-out to as_of.';
COMMENT ON COLUMN public.guest_segments.frequency IS 'F: stays, or whatever rfm.frequency counts.';
COMMENT ON COLUMN public.guest_segments.monetary IS 'M: the sum of the amounts, refunds included.';
COMMENT ON COLUMN public.guest_segments.r_grade IS 'Grade of the guest''s recency; higher is better.';
COMMENT ON COLUMN public.guest_segments.f_grade IS 'Grade of the guest''s frequency; higher is better.';
COMMENT ON COLUMN public.guest_segments.m_grade IS 'Grade of the guest''s money; higher is better.';
COMMENT ON COLUMN public.guest_segments.rfm_cell IS 'The three grades together, such as 312.';
COMMENT ON COLUMN public.guest_segments.first_stay IS 'The first check-in.';
COMMENT ON COLUMN public.guest_segments.last_stay IS 'The last check-out.';
COMMENT ON COLUMN public.guest_segments.stays IS 'Stays. Bookings that overlap or touch at one property are one.';
COMMENT ON COLUMN public.guest_segments.nights IS 'Nights of those stays. Two rooms for a night are one night.';
COMMENT ON COLUMN public.guest_segments.bookings IS 'Counted bookings, not including refunds.';
COMMENT ON COLUMN public.guest_segments.source_rows IS 'Counted rows of the source.';
COMMENT ON COLUMN public.guest_segments.next_arrival IS 'The earliest check-in of a booking that ends after as_of.';
COMMENT ON COLUMN public.guest_segments.likely_account IS 'Has more bookings a year than rfm.account_bookings_per_year.';
COMMENT ON COLUMN public.guest_segments.previous_segment_id IS 'The guest''s segment on the night before. Empty for a new guest.';
COMMENT ON COLUMN public.guest_segments.segment_since IS 'The first night of the guest''s present spell in the segment.';
COMMENT ON COLUMN public.guest_segments.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.guest_segments.as_of IS 'That run''s as-of date.';
COMMENT ON COLUMN public.guest_segments.note IS 'Copied from the guest''s latest booking, by source.carry.';
CREATE TABLE public.iterations (
    iteration integer NOT NULL,
    jc double precision,
    distances bigint,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.iterations IS 'hotel-rfm: one row per k-means iteration.';
COMMENT ON COLUMN public.iterations.iteration IS 'Counts from 1.';
COMMENT ON COLUMN public.iterations.jc IS 'Jc once the centres have moved.';
COMMENT ON COLUMN public.iterations.distances IS 'Distances computed, those to blocks included.';
COMMENT ON COLUMN public.iterations.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.iterations.as_of IS 'That run''s as-of date.';
CREATE TABLE public.row_ledger (
    outcome text NOT NULL,
    rows bigint,
    amount numeric(38,4),
    run_id text,
    as_of date
);
COMMENT ON TABLE public.row_ledger IS 'hotel-rfm: one row per outcome.';
COMMENT ON COLUMN public.row_ledger.outcome IS 'What became of the rows.';
COMMENT ON COLUMN public.row_ledger.rows IS 'Data rows with that outcome.';
COMMENT ON COLUMN public.row_ledger.amount IS 'Their readable amounts. Empty where that would add up different currencies.';
COMMENT ON COLUMN public.row_ledger.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.row_ledger.as_of IS 'That run''s as-of date.';
CREATE TABLE public.runs (
    made_at timestamp with time zone,
    rows bigint,
    guests bigint,
    k integer,
    xi double precision,
    algorithm text,
    features text,
    start text,
    jc double precision,
    iterations integer,
    converged boolean,
    alpha double precision,
    silhouette double precision,
    warnings text,
    seconds_extract_rows double precision,
    seconds_resolve_bookings double precision,
    seconds_measure_rfm double precision,
    seconds_cluster_guests double precision,
    seconds_track_moves double precision,
    run_id text,
    as_of date NOT NULL
);
COMMENT ON TABLE public.runs IS 'hotel-rfm: one row per night, from /srv/hotel/output.';
COMMENT ON COLUMN public.runs.made_at IS 'When it ran.';
COMMENT ON COLUMN public.runs.rows IS 'Data rows read.';
COMMENT ON COLUMN public.runs.guests IS 'Guests segmented.';
COMMENT ON COLUMN public.runs.k IS 'Segments made.';
COMMENT ON COLUMN public.runs.xi IS 'ξ, the change in Jc below which k-means stops.';
COMMENT ON COLUMN public.runs.algorithm IS 'lloyd, triangle or triangle_blocks.';
COMMENT ON COLUMN public.runs.features IS 'scaled, grades or raw.';
COMMENT ON COLUMN public.runs.start IS 'first, warm, or why it was fitted afresh: refit, better_fit, k_changed, features_changed.';
COMMENT ON COLUMN public.runs.jc IS 'The sum of squared distances from each guest to their centre.';
COMMENT ON COLUMN public.runs.iterations IS 'Iterations over all guests.';
COMMENT ON COLUMN public.runs.converged IS 'False if clustering.max_iterations ended the fit.';
COMMENT ON COLUMN public.runs.alpha IS 'α: distances computed for each guest and iteration.';
COMMENT ON COLUMN public.runs.silhouette IS 'Mean silhouette of up to 2,000 sampled guests.';
COMMENT ON COLUMN public.runs.warnings IS 'The run''s warnings.';
COMMENT ON COLUMN public.runs.seconds_extract_rows IS 'Time taken by the step extract_rows.';
COMMENT ON COLUMN public.runs.seconds_resolve_bookings IS 'Time taken by the step resolve_bookings.';
COMMENT ON COLUMN public.runs.seconds_measure_rfm IS 'Time taken by the step measure_rfm.';
COMMENT ON COLUMN public.runs.seconds_cluster_guests IS 'Time taken by the step cluster_guests.';
COMMENT ON COLUMN public.runs.seconds_track_moves IS 'Time taken by the step track_moves.';
COMMENT ON COLUMN public.runs.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.runs.as_of IS 'That run''s as-of date.';
CREATE TABLE public.segment_history (
    segment_id integer NOT NULL,
    segment_name text,
    rank integer,
    guests bigint,
    guest_share double precision,
    revenue numeric(38,4),
    revenue_share double precision,
    revenue_per_guest numeric(18,4),
    repeat_share double precision,
    centre_recency_days double precision,
    centre_frequency double precision,
    centre_monetary double precision,
    median_recency_days double precision,
    median_frequency double precision,
    median_monetary numeric(18,4),
    r_grade smallint,
    f_grade smallint,
    m_grade smallint,
    likely_accounts bigint,
    account_revenue numeric(38,4),
    squared_error double precision,
    suggested_action text,
    run_id text,
    as_of date NOT NULL
);
COMMENT ON TABLE public.segment_history IS 'hotel-rfm: one row per night and segment.';
COMMENT ON COLUMN public.segment_history.segment_id IS 'The segment. An id keeps its meaning from night to night and is never reused.';
COMMENT ON COLUMN public.segment_history.segment_name IS 'The segment''s name.';
COMMENT ON COLUMN public.segment_history.rank IS 'Place by revenue per guest; 1 is the most valuable.';
COMMENT ON COLUMN public.segment_history.guests IS 'Guests in the segment.';
COMMENT ON COLUMN public.segment_history.guest_share IS 'Share of all guests, from 0 to 1.';
COMMENT ON COLUMN public.segment_history.revenue IS 'Sum of the guests'' money.';
COMMENT ON COLUMN public.segment_history.revenue_share IS 'Share of all revenue. Empty if that is 0.';
COMMENT ON COLUMN public.segment_history.revenue_per_guest IS 'Revenue divided by guests.';
COMMENT ON COLUMN public.segment_history.repeat_share IS 'Share of the guests with more than one stay.';
COMMENT ON COLUMN public.segment_history.centre_recency_days IS 'The cluster''s centre, in days. Scaled features cap it.';
COMMENT ON COLUMN public.segment_history.centre_frequency IS 'The centre''s frequency. With scaled features, a geometric mean.';
COMMENT ON COLUMN public.segment_history.centre_monetary IS 'The centre''s money. With scaled features, a geometric mean.';
COMMENT ON COLUMN public.segment_history.median_recency_days IS 'The typical guest''s recency.';
COMMENT ON COLUMN public.segment_history.median_frequency IS 'The typical guest''s frequency.';
COMMENT ON COLUMN public.segment_history.median_monetary IS 'The typical guest''s money.';
COMMENT ON COLUMN public.segment_history.r_grade IS 'Grade of the median recency; higher is better.';
COMMENT ON COLUMN public.segment_history.f_grade IS 'Grade of the median frequency; higher is better.';
COMMENT ON COLUMN public.segment_history.m_grade IS 'Grade of the median money; higher is better.';
COMMENT ON COLUMN public.segment_history.likely_accounts IS 'Guests who are likely agencies or house accounts.';
COMMENT ON COLUMN public.segment_history.account_revenue IS 'Their part of the revenue.';
COMMENT ON COLUMN public.segment_history.squared_error IS 'The segment''s part of Jc.';
COMMENT ON COLUMN public.segment_history.suggested_action IS 'A rule of thumb for such guests.';
COMMENT ON COLUMN public.segment_history.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.segment_history.as_of IS 'That run''s as-of date.';
CREATE TABLE public.segments (
    segment_id integer NOT NULL,
    segment_name text,
    rank integer,
    guests bigint,
    guest_share double precision,
    revenue numeric(38,4),
    revenue_share double precision,
    revenue_per_guest numeric(18,4),
    repeat_share double precision,
    centre_recency_days double precision,
    centre_frequency double precision,
    centre_monetary double precision,
    median_recency_days double precision,
    median_frequency double precision,
    median_monetary numeric(18,4),
    r_grade smallint,
    f_grade smallint,
    m_grade smallint,
    likely_accounts bigint,
    account_revenue numeric(38,4),
    squared_error double precision,
    suggested_action text,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.segments IS 'hotel-rfm: one row per segment.';
COMMENT ON COLUMN public.segments.segment_id IS 'The segment. An id keeps its meaning from night to night and is never reused.';
COMMENT ON COLUMN public.segments.segment_name IS 'The segment''s name.';
COMMENT ON COLUMN public.segments.rank IS 'Place by revenue per guest; 1 is the most valuable.';
COMMENT ON COLUMN public.segments.guests IS 'Guests in the segment.';
COMMENT ON COLUMN public.segments.guest_share IS 'Share of all guests, from 0 to 1.';
COMMENT ON COLUMN public.segments.revenue IS 'Sum of the guests'' money.';
COMMENT ON COLUMN public.segments.revenue_share IS 'Share of all revenue. Empty if that is 0.';
COMMENT ON COLUMN public.segments.revenue_per_guest IS 'Revenue divided by guests.';
COMMENT ON COLUMN public.segments.repeat_share IS 'Share of the guests with more than one stay.';
COMMENT ON COLUMN public.segments.centre_recency_days IS 'The cluster''s centre, in days. Scaled features cap it.';
COMMENT ON COLUMN public.segments.centre_frequency IS 'The centre''s frequency. With scaled features, a geometric mean.';
COMMENT ON COLUMN public.segments.centre_monetary IS 'The centre''s money. With scaled features, a geometric mean.';
COMMENT ON COLUMN public.segments.median_recency_days IS 'The typical guest''s recency.';
COMMENT ON COLUMN public.segments.median_frequency IS 'The typical guest''s frequency.';
COMMENT ON COLUMN public.segments.median_monetary IS 'The typical guest''s money.';
COMMENT ON COLUMN public.segments.r_grade IS 'Grade of the median recency; higher is better.';
COMMENT ON COLUMN public.segments.f_grade IS 'Grade of the median frequency; higher is better.';
COMMENT ON COLUMN public.segments.m_grade IS 'Grade of the median money; higher is better.';
COMMENT ON COLUMN public.segments.likely_accounts IS 'Guests who are likely agencies or house accounts.';
COMMENT ON COLUMN public.segments.account_revenue IS 'Their part of the revenue.';
COMMENT ON COLUMN public.segments.squared_error IS 'The segment''s part of Jc.';
COMMENT ON COLUMN public.segments.suggested_action IS 'A rule of thumb for such guests.';
COMMENT ON COLUMN public.segments.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.segments.as_of IS 'That run''s as-of date.';
CREATE TABLE public.transitions (
    from_segment_id integer,
    to_segment_id integer,
    cause text,
    guests bigint,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.transitions IS 'hotel-rfm: one row per night, pair of segments and cause.';
COMMENT ON COLUMN public.transitions.from_segment_id IS 'Empty for new guests.';
COMMENT ON COLUMN public.transitions.to_segment_id IS 'Empty for guests who left.';
COMMENT ON COLUMN public.transitions.cause IS 'new; left; guest, if last night''s model would have made the same move; or model.';
COMMENT ON COLUMN public.transitions.guests IS 'Guests who moved.';
COMMENT ON COLUMN public.transitions.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.transitions.as_of IS 'That run''s as-of date.';
CREATE TABLE public.unreadable_rows (
    file text NOT NULL,
    line bigint NOT NULL,
    guest_id text,
    "column" text,
    value text,
    reason text,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.unreadable_rows IS 'hotel-rfm: one row per unreadable row.';
COMMENT ON COLUMN public.unreadable_rows.file IS 'The file.';
COMMENT ON COLUMN public.unreadable_rows.line IS 'Its line in a text file, or its row in a sheet, Parquet file or query.';
COMMENT ON COLUMN public.unreadable_rows.guest_id IS 'The guest, after any merging of profiles.';
COMMENT ON COLUMN public.unreadable_rows."column" IS 'The header of the cell at fault.';
COMMENT ON COLUMN public.unreadable_rows.value IS 'That cell, up to 200 characters.';
COMMENT ON COLUMN public.unreadable_rows.reason IS 'What is wrong with it.';
COMMENT ON COLUMN public.unreadable_rows.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.unreadable_rows.as_of IS 'That run''s as-of date.';
INSERT INTO public.centre_distances VALUES (1, 2, 3.0577276264721203, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.centre_distances VALUES (1, 3, 3.8836858293960486, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.centre_distances VALUES (1, 4, 3.175455623224239, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.centre_distances VALUES (2, 3, 1.5130803662293304, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.centre_distances VALUES (2, 4, 2.3900195668885558, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.centre_distances VALUES (3, 4, 2.0419439472856658, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('recency', 3, NULL, 180.0000, 7, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('recency', 2, 180.0000, 540.0000, 9, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('recency', 1, 540.0000, NULL, 22, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('frequency', 1, NULL, 1.0000, 28, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('frequency', 2, 1.0000, 2.0000, 5, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('frequency', 3, 2.0000, NULL, 5, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('monetary', 1, NULL, 212.3300, 13, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('monetary', 2, 212.3300, 464.5300, 13, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES ('monetary', 3, 464.5300, NULL, 12, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10020', 4, '2025-06-01', '2025-09-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10038', 2, '2025-06-01', '2025-09-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10025', 2, '2025-06-01', '2025-09-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10023', 4, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10036', 4, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10014', 2, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10034', 2, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10033', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10009', 3, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10022', 2, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10021', 2, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10026', 3, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10043', 1, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10007', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10012', 4, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10040', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10019', 1, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10041', 2, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10028', 4, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10008', 3, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10016', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10001', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10024', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10004', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10002', 1, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10042', 3, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10013', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10005', 1, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10031', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10029', 2, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10035', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10032', 4, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10039', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10030', 4, '2025-06-01', '2025-12-01', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10018', 3, '2025-06-01', NULL, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.guest_history VALUES ('G10020', 2, '2025-09-01', '2025-12-01', '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.guest_history VALUES ('G10038', 3, '2025-09-01', '2025-12-01', '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.guest_history VALUES ('G10025', 3, '2025-09-01', NULL, '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.guest_history VALUES ('G10023', 3, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10036', 3, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10020', 4, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10034', 4, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10038', 2, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10009', 2, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10026', 2, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10028', 3, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10008', 2, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10002', 2, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10010', 4, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10042', 2, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10029', 1, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10037', 4, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10032', 3, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10006', 4, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_history VALUES ('G10030', 3, '2025-12-01', NULL, '20270104T150240913005Z', '2025-12-01');
INSERT INTO public.guest_segments VALUES ('G10023', 3, 'Lapsed one-timers', 481, 1, 106.7200, 2, 1, 1, '211', '2024-08-06', '2024-08-07', 1, 1, 1, 1, NULL, false, 4, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10036', 3, 'Lapsed one-timers', 728, 1, 101.8700, 1, 1, 1, '111', '2023-12-03', '2023-12-04', 1, 1, 1, 1, NULL, false, 4, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10020', 4, 'Recent low-spend first-timers', 154, 2, 496.5500, 3, 2, 3, '323', '2024-12-11', '2025-06-30', 2, 3, 2, 2, NULL, false, 2, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10014', 2, 'Lapsed one-time big spenders', 485, 1, 2267.2300, 2, 1, 3, '213', '2024-07-24', '2024-08-03', 1, 10, 1, 1, NULL, false, 2, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10034', 4, 'Recent low-spend first-timers', 232, 1, 435.9100, 2, 1, 2, '212', '2025-04-11', '2025-04-13', 1, 2, 1, 1, NULL, false, 2, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10038', 2, 'Lapsed one-time big spenders', 705, 1, 1009.0600, 1, 1, 3, '113', '2023-12-21', '2023-12-27', 1, 6, 1, 1, NULL, false, 3, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10033', 3, 'Lapsed one-timers', 998, 1, 342.7000, 1, 1, 2, '112', '2023-03-05', '2023-03-09', 1, 4, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10009', 2, 'Lapsed one-time big spenders', 754, 2, 401.0300, 1, 2, 2, '122', '2023-08-03', '2023-11-08', 2, 4, 2, 2, NULL, false, 3, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10022', 2, 'Lapsed one-time big spenders', 523, 1, 705.9100, 2, 1, 3, '213', '2024-06-24', '2024-06-26', 1, 2, 1, 1, NULL, false, 2, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10021', 2, 'Lapsed one-time big spenders', 322, 1, 998.7500, 2, 1, 3, '213', '2025-01-07', '2025-01-13', 1, 6, 1, 1, NULL, false, 2, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10026', 2, 'Lapsed one-time big spenders', 1133, 1, 1088.0400, 1, 1, 3, '113', '2022-10-16', '2022-10-25', 1, 9, 1, 1, NULL, false, 3, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10043', 1, 'Big-spending regulars', 194, 5, 1519.3500, 2, 3, 3, '233', '2024-06-29', '2025-05-21', 5, 9, 5, 5, NULL, false, 1, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10025', 3, 'Lapsed one-timers', 562, 1, 314.4000, 1, 1, 2, '112', '2024-05-16', '2024-05-18', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10007', 3, 'Lapsed one-timers', 1138, 1, 102.2900, 1, 1, 1, '111', '2022-10-19', '2022-10-20', 1, 1, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10012', 4, 'Recent low-spend first-timers', 276, 1, 61.0400, 2, 1, 1, '211', '2025-02-27', '2025-02-28', 1, 1, 1, 1, NULL, false, 4, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10040', 3, 'Lapsed one-timers', 772, 1, 395.5300, 1, 1, 2, '112', '2023-10-16', '2023-10-21', 1, 5, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10019', 1, 'Big-spending regulars', 1, 8, 1587.7200, 3, 3, 3, '333', '2023-12-22', '2025-11-30', 8, 16, 8, 8, '2026-01-27', false, 1, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10041', 2, 'Lapsed one-time big spenders', 580, 1, 745.3400, 1, 1, 3, '113', '2024-04-26', '2024-04-30', 1, 4, 1, 1, NULL, false, 2, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10028', 3, 'Lapsed one-timers', 506, 1, 155.5900, 2, 1, 1, '211', '2024-07-12', '2024-07-13', 1, 1, 1, 1, NULL, false, 4, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10008', 2, 'Lapsed one-time big spenders', 853, 1, 464.5300, 1, 1, 2, '112', '2023-07-30', '2023-08-01', 1, 2, 1, 1, NULL, false, 3, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10016', 3, 'Lapsed one-timers', 1196, 2, 242.2800, 1, 2, 2, '122', '2022-05-27', '2022-08-23', 2, 2, 2, 2, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10001', 3, 'Lapsed one-timers', 1282, 1, 136.0600, 1, 1, 1, '111', '2022-05-28', '2022-05-29', 1, 1, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10024', 3, 'Lapsed one-timers', 1010, 1, 346.1400, 1, 1, 2, '112', '2023-02-21', '2023-02-25', 1, 4, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10004', 3, 'Lapsed one-timers', 1111, 2, 213.0000, 1, 2, 2, '122', '2022-04-21', '2022-11-16', 2, 2, 2, 2, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10002', 2, 'Lapsed one-time big spenders', 872, 5, 1250.4800, 1, 3, 3, '133', '2022-11-08', '2023-07-13', 5, 14, 5, 5, NULL, false, 1, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10010', 4, 'Recent low-spend first-timers', 43, 1, 179.4700, 3, 1, 1, '311', '2025-10-17', '2025-10-19', 1, 2, 1, 1, '2025-12-16', false, NULL, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10042', 2, 'Lapsed one-time big spenders', 1282, 2, 954.1600, 1, 2, 3, '123', '2022-04-22', '2022-05-29', 2, 7, 2, 2, NULL, false, 3, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10013', 3, 'Lapsed one-timers', 986, 1, 287.7300, 1, 1, 2, '112', '2023-03-19', '2023-03-21', 1, 2, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10005', 1, 'Big-spending regulars', 81, 6, 314.8200, 3, 3, 2, '332', '2024-06-28', '2025-09-11', 6, 10, 6, 6, NULL, false, 1, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10031', 3, 'Lapsed one-timers', 1363, 1, 212.3300, 1, 1, 1, '111', '2022-03-07', '2022-03-09', 1, 2, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10029', 1, 'Big-spending regulars', 76, 3, 829.3300, 3, 3, 3, '333', '2024-12-27', '2025-09-16', 3, 4, 3, 3, NULL, false, 2, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10035', 3, 'Lapsed one-timers', 714, 1, 325.6100, 1, 1, 2, '112', '2023-12-15', '2023-12-18', 1, 3, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10037', 4, 'Recent low-spend first-timers', 21, 1, 71.1600, 3, 1, 1, '311', '2025-11-09', '2025-11-10', 1, 1, 1, 1, NULL, false, NULL, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10032', 3, 'Lapsed one-timers', 518, 1, 48.4700, 2, 1, 1, '211', '2024-06-30', '2024-07-01', 1, 1, 1, 1, NULL, false, 4, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10006', 4, 'Recent low-spend first-timers', 84, 1, 156.8200, 3, 1, 1, '311', '2025-09-07', '2025-09-08', 1, 1, 1, 1, NULL, false, NULL, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10039', 3, 'Lapsed one-timers', 775, 1, 117.4500, 1, 1, 1, '111', '2023-10-17', '2023-10-18', 1, 1, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10030', 3, 'Lapsed one-timers', 708, 1, 82.0300, 1, 1, 1, '111', '2023-12-23', '2023-12-24', 1, 1, 1, 1, NULL, false, 4, '2025-12-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.guest_segments VALUES ('G10018', 3, 'Lapsed one-timers', 746, 1, 214.1500, 1, 1, 2, '112', '2023-11-15', '2023-11-16', 1, 1, 1, 1, NULL, false, 3, '2025-06-01', '20270104T150242107348Z', '2025-12-01', 'synthetic');
INSERT INTO public.iterations VALUES (1, 31.548782918700862, 176, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('duplicate', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('cancelled', 6, 4029.2900, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('no_show', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('tentative', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('no_guest_id', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('excluded', 16, 7546.2600, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('unreadable', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('upcoming', 3, 938.3900, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('before_window', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('refund_only', 0, 0.0000, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES ('counted', 65, 19281.0500, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.runs VALUES ('2027-01-04 15:02:38.721126+00', 90, 36, 4, 0.0001, 'triangle_blocks', 'scaled', 'first', 31.970798555149397, 1, true, 4.444444444444445, 0.3549731006086037, NULL, 0.2560972839999067, 0.025233544999991864, 0.051130019999959586, 0.08165315799999462, 0.005842497999992702, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.runs VALUES ('2027-01-04 15:02:39.898062+00', 90, 36, 4, 0.0001, 'triangle_blocks', 'scaled', 'warm', 33.93752744844749, 3, true, 4.444444444444445, 0.3241945908683935, 'The export has stopped growing: no more rows and no later booking than last time. Is it being refreshed?', 0.21029519500007154, 0.0241648600000417, 0.04954523499998231, 0.07637429099997917, 0.008171895000032237, '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.runs VALUES ('2027-01-04 15:02:41.281918+00', 90, 38, 4, 0.0001, 'triangle_blocks', 'scaled', 'better_fit', 31.548782918700862, 1, true, 4.512820512820513, 0.36988882364873593, 'The export has stopped growing: no more rows and no later booking than last time. Is it being refreshed? The segments were fitted afresh, because a fresh fit was over 10% better, and matched to the old ones. More guests than usual may have moved.', 0.24249988300005043, 0.022896067000033327, 0.04476278800007094, 0.3132801259999951, 0.010188003000052959, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segment_history VALUES (1, 'Big-spending regulars', 1, 5, 0.1388888888888889, 11019.4900, 0.4475372332065253, 2203.8980, 1, 207.6, 6.143298395415734, 1356.3145916368874, 47, 5, 1321.5700, 3, 3, 3, 0, 0.0000, 11.490754795529126, 'Recognise them with upgrades, not discounts.', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.segment_history VALUES (2, 'Fading one-time big spenders', 2, 8, 0.2222222222222222, 7075.6200, 0.28736387963696636, 884.4525, 0.125, 268.375, 1.0905077326652577, 748.663615511068, 321, 1, 725.6250, 2, 1, 3, 0, 0.0000, 6.712921729730703, 'Get in touch before they lapse.', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.segment_history VALUES (3, 'Lapsed one-timers', 3, 16, 0.4444444444444444, 5843.0300, 0.23730440154151627, 365.1894, 0.25, 676, 1.189207115002721, 294.8376974011165, 821, 1, 306.6700, 1, 1, 2, 0, 0.0000, 10.354296957526385, 'Keep to low-cost mailings.', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.segment_history VALUES (4, 'Fading low-spend one-timers', 4, 7, 0.19444444444444445, 684.3700, 0.027794485614992134, 97.7671, 0, 327.1428571428571, 1, 92.42347439404044, 323, 1, 101.8700, 2, 1, 1, 0, 0.0000, 3.412825072363184, 'Send a seasonal reminder.', '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.segment_history VALUES (1, 'Big-spending regulars', 1, 5, 0.1388888888888889, 11912.4100, 0.46023483068059634, 2382.4820, 1, 262.59999999999997, 6.309573444801932, 1390.909404081639, 139, 5, 1321.5700, 3, 3, 3, 0, 0.0000, 13.035026748133287, 'Recognise them with upgrades, not discounts.', '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.segment_history VALUES (2, 'Fading one-time big spenders', 2, 7, 0.19444444444444445, 6248.7100, 0.24141831827666688, 892.6729, 0.2857142857142857, 265.85714285714283, 1.2190136542044754, 765.8125302800563, 231, 1, 705.9100, 2, 1, 3, 0, 0.0000, 6.211820979548521, 'Get in touch before they lapse.', '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.segment_history VALUES (3, 'Lapsed one-timers', 3, 18, 0.5, 7166.4900, 0.27687666154239043, 398.1383, 0.2222222222222222, 690.0555555555555, 1.1665290395761165, 316.8240969213622, 901, 1, 320.0050, 1, 1, 2, 0, 0.0000, 11.587609214277311, 'Keep to low-cost mailings.', '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.segment_history VALUES (4, 'Fading low-spend one-timers', 4, 6, 0.16666666666666666, 555.7200, 0.021470189500346362, 92.6200, 0, 445.1666666666667, 0.9999999999999999, 87.46702876075139, 421, 1, 91.9500, 2, 1, 1, 0, 0.0000, 3.10307050648837, 'Send a seasonal reminder.', '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.segment_history VALUES (1, 'Big-spending regulars', 1, 4, 0.10526315789473684, 4251.2200, 0.2204869548079591, 1062.8050, 1, 89.60000000000002, 6.490684446398416, 1365.811106757122, 78.5, 5.5, 1174.3400, 3, 3, 3, 0, 0.0000, 7.9951057714126765, 'Recognise them with upgrades, not discounts.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segment_history VALUES (2, 'Lapsed one-time big spenders', 2, 10, 0.2631578947368421, 9884.5300, 0.5126551717878435, 988.4530, 0.3, 626.5, 1.3492828476735632, 883.7932031440149, 729.5, 1, 976.4550, 1, 1, 3, 0, 0.0000, 10.006727370311982, 'Try a personal win-back offer.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segment_history VALUES (4, 'Recent low-spend first-timers', 3, 6, 0.15789473684210525, 1400.9500, 0.07265942466826236, 233.4917, 0.16666666666666666, 135, 1.122462048309373, 172.62377081693393, 119, 1, 168.1450, 3, 1, 1, 0, 0.0000, 4.850055254333493, 'Offer a reason for a second, direct booking.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segment_history VALUES (3, 'Lapsed one-timers', 4, 18, 0.47368421052631576, 3744.3500, 0.19419844873593503, 208.0194, 0.1111111111111111, 680.3888888888889, 1.080059738892306, 179.9536622619286, 773.5, 1, 212.6650, 1, 1, 2, 0, 0.0000, 8.69689452264271, 'Keep to low-cost mailings.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segments VALUES (1, 'Big-spending regulars', 1, 4, 0.10526315789473684, 4251.2200, 0.2204869548079591, 1062.8050, 1, 89.60000000000002, 6.490684446398416, 1365.811106757122, 78.5, 5.5, 1174.3400, 3, 3, 3, 0, 0.0000, 7.9951057714126765, 'Recognise them with upgrades, not discounts.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segments VALUES (2, 'Lapsed one-time big spenders', 2, 10, 0.2631578947368421, 9884.5300, 0.5126551717878435, 988.4530, 0.3, 626.5, 1.3492828476735632, 883.7932031440149, 729.5, 1, 976.4550, 1, 1, 3, 0, 0.0000, 10.006727370311982, 'Try a personal win-back offer.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segments VALUES (4, 'Recent low-spend first-timers', 3, 6, 0.15789473684210525, 1400.9500, 0.07265942466826236, 233.4917, 0.16666666666666666, 135, 1.122462048309373, 172.62377081693393, 119, 1, 168.1450, 3, 1, 1, 0, 0.0000, 4.850055254333493, 'Offer a reason for a second, direct booking.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.segments VALUES (3, 'Lapsed one-timers', 4, 18, 0.47368421052631576, 3744.3500, 0.19419844873593503, 208.0194, 0.1111111111111111, 680.3888888888889, 1.080059738892306, 179.9536622619286, 773.5, 1, 212.6650, 1, 1, 2, 0, 0.0000, 8.69689452264271, 'Keep to low-cost mailings.', '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (NULL, 1, 'new', 5, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.transitions VALUES (NULL, 2, 'new', 8, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.transitions VALUES (NULL, 3, 'new', 16, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.transitions VALUES (NULL, 4, 'new', 7, '20270104T150238581885Z', '2025-06-01');
INSERT INTO public.transitions VALUES (2, 3, 'guest', 2, '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.transitions VALUES (4, 2, 'guest', 1, '20270104T150239763411Z', '2025-09-01');
INSERT INTO public.transitions VALUES (NULL, 4, 'new', 3, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (1, 2, 'model', 1, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (2, 1, 'guest', 1, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (2, 4, 'model', 2, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (3, 2, 'model', 5, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (4, 3, 'guest', 1, '20270104T150242107348Z', '2025-12-01');
INSERT INTO public.transitions VALUES (4, 3, 'model', 4, '20270104T150242107348Z', '2025-12-01');
ALTER TABLE ONLY public.centre_distances
    ADD CONSTRAINT centre_distances_pkey PRIMARY KEY (segment_id, other_segment_id);
ALTER TABLE ONLY public.grade_cutoffs
    ADD CONSTRAINT grade_cutoffs_pkey PRIMARY KEY (measure, grade);
ALTER TABLE ONLY public.guest_history
    ADD CONSTRAINT guest_history_pkey PRIMARY KEY (guest_id, valid_from);
ALTER TABLE ONLY public.guest_segments
    ADD CONSTRAINT guest_segments_pkey PRIMARY KEY (guest_id);
ALTER TABLE ONLY public.iterations
    ADD CONSTRAINT iterations_pkey PRIMARY KEY (iteration);
ALTER TABLE ONLY public.row_ledger
    ADD CONSTRAINT row_ledger_pkey PRIMARY KEY (outcome);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (as_of);
ALTER TABLE ONLY public.segment_history
    ADD CONSTRAINT segment_history_pkey PRIMARY KEY (as_of, segment_id);
ALTER TABLE ONLY public.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (segment_id);
ALTER TABLE ONLY public.transitions
    ADD CONSTRAINT transitions_as_of_from_segment_id_to_segment_id_cause_key UNIQUE (as_of, from_segment_id, to_segment_id, cause);
ALTER TABLE ONLY public.unreadable_rows
    ADD CONSTRAINT unreadable_rows_pkey PRIMARY KEY (file, line);
