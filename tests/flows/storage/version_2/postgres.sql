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
CREATE TABLE public.audiences (
    audience text NOT NULL,
    guest_id text NOT NULL,
    run_id text,
    as_of date
);
COMMENT ON TABLE public.audiences IS 'hotel-rfm: one row per audience and guest.';
COMMENT ON COLUMN public.audiences.audience IS 'Its name in the settings.';
COMMENT ON COLUMN public.audiences.guest_id IS 'A guest who meets its condition, unless may_contact is false.';
COMMENT ON COLUMN public.audiences.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.audiences.as_of IS 'That run''s as-of date.';
CREATE TABLE public.bookings (
    guest_id text,
    booking_id text,
    property text,
    check_in date,
    check_out date,
    nights integer,
    amount numeric(18,4),
    outcome text,
    stay_number integer,
    segment_id integer,
    run_id text,
    as_of date,
    "Channel" text
);
ALTER TABLE ONLY public.bookings REPLICA IDENTITY FULL;
COMMENT ON TABLE public.bookings IS 'hotel-rfm: one row per counted or upcoming booking, refunds too.';
COMMENT ON COLUMN public.bookings.guest_id IS 'The guest, after any merging of profiles.';
COMMENT ON COLUMN public.bookings.booking_id IS 'Empty if the source has none.';
COMMENT ON COLUMN public.bookings.property IS 'Empty if the source names none.';
COMMENT ON COLUMN public.bookings.check_in IS 'The first day.';
COMMENT ON COLUMN public.bookings.check_out IS 'The last day.';
COMMENT ON COLUMN public.bookings.nights IS 'From check_in to check_out. Unlike a guest''s nights, these count each room.';
COMMENT ON COLUMN public.bookings.amount IS 'Negative for a refund. The counted ones add up to the guest''s M.';
COMMENT ON COLUMN public.bookings.outcome IS 'counted or upcoming.';
COMMENT ON COLUMN public.bookings.stay_number IS 'The guest''s first stay is 1. Empty for refunds and upcoming bookings.';
COMMENT ON COLUMN public.bookings.segment_id IS 'The guest''s segment tonight. Empty if they have not stayed yet.';
COMMENT ON COLUMN public.bookings.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.bookings.as_of IS 'That run''s as-of date.';
COMMENT ON COLUMN public.bookings."Channel" IS 'By source.dimensions: as in the booking.';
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
CREATE TABLE public.daily_totals (
    check_out date,
    property text,
    bookings bigint,
    revenue numeric(38,4),
    baseline_bookings bigint,
    baseline_revenue numeric(38,4),
    run_id text,
    as_of date
);
ALTER TABLE ONLY public.daily_totals REPLICA IDENTITY FULL;
COMMENT ON TABLE public.daily_totals IS 'hotel-rfm: one row per property and day.';
COMMENT ON COLUMN public.daily_totals.check_out IS 'The day, which may be still to come.';
COMMENT ON COLUMN public.daily_totals.property IS 'The property, in lower case. Empty if the source names none.';
COMMENT ON COLUMN public.daily_totals.bookings IS 'Valid bookings of known guests that end on it, refunds included.';
COMMENT ON COLUMN public.daily_totals.revenue IS 'Their amounts.';
COMMENT ON COLUMN public.daily_totals.baseline_bookings IS 'The bookings when the day was 60 days old. Later nights are held to it.';
COMMENT ON COLUMN public.daily_totals.baseline_revenue IS 'The revenue then.';
COMMENT ON COLUMN public.daily_totals.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.daily_totals.as_of IS 'That run''s as-of date.';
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
COMMENT ON COLUMN public.grade_cutoffs.guests IS 'Guests with the grade, not including the accounts.';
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
    return_chance double precision,
    expected_stays double precision,
    expected_revenue numeric(18,4),
    home_property text,
    second_stay date,
    may_contact boolean,
    run_id text,
    as_of date,
    "Email" text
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
COMMENT ON COLUMN public.guest_segments.likely_account IS 'An agency or house account, by its bookings or by rfm.accounts.';
COMMENT ON COLUMN public.guest_segments.previous_segment_id IS 'The guest''s segment on the night before. Empty for a new guest.';
COMMENT ON COLUMN public.guest_segments.segment_since IS 'The first night of the guest''s present spell in the segment.';
COMMENT ON COLUMN public.guest_segments.return_chance IS 'The chance of a stay in the next forecast.days. Empty for accounts.';
COMMENT ON COLUMN public.guest_segments.expected_stays IS 'The stays to expect in that time.';
COMMENT ON COLUMN public.guest_segments.expected_revenue IS 'The money to expect in that time.';
COMMENT ON COLUMN public.guest_segments.home_property IS 'The property of most of the guest''s stays; of several, that of the latest.';
COMMENT ON COLUMN public.guest_segments.second_stay IS 'The check-in of the first stay after first_stay.';
COMMENT ON COLUMN public.guest_segments.may_contact IS 'Their latest answer is one of source.consent.given. Empty without that setting.';
COMMENT ON COLUMN public.guest_segments.run_id IS 'The run that wrote the row.';
COMMENT ON COLUMN public.guest_segments.as_of IS 'That run''s as-of date.';
COMMENT ON COLUMN public.guest_segments."Email" IS 'By source.carry: the most recently recorded value that is not empty.';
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
COMMENT ON TABLE public.runs IS 'hotel-rfm: one row per night, of the history 2c55f1f7f648465683680f11b44af643 in the folder 3902b8759188043936c092b9a23794de.';
COMMENT ON COLUMN public.runs.made_at IS 'When it ran.';
COMMENT ON COLUMN public.runs.rows IS 'Data rows read.';
COMMENT ON COLUMN public.runs.guests IS 'Guests segmented.';
COMMENT ON COLUMN public.runs.k IS 'Clusters made. The accounts are one more segment.';
COMMENT ON COLUMN public.runs.xi IS 'The change in Jc below which k-means stops.';
COMMENT ON COLUMN public.runs.algorithm IS 'lloyd, triangle or triangle_blocks.';
COMMENT ON COLUMN public.runs.features IS 'scaled, grades or raw.';
COMMENT ON COLUMN public.runs.start IS 'first, warm, or why it was fitted afresh: refit, better_fit, k_changed, features_changed.';
COMMENT ON COLUMN public.runs.jc IS 'The sum of squared distances from each guest to their centre.';
COMMENT ON COLUMN public.runs.iterations IS 'Iterations over all guests.';
COMMENT ON COLUMN public.runs.converged IS 'False if clustering.max_iterations ended the fit.';
COMMENT ON COLUMN public.runs.alpha IS 'Distances computed for each guest and iteration.';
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
    is_accounts boolean,
    name_fit double precision,
    recency_from integer,
    recency_to integer,
    frequency_from integer,
    frequency_to integer,
    monetary_from numeric(18,4),
    monetary_to numeric(18,4),
    description text,
    expected_revenue numeric(38,4),
    run_id text,
    as_of date NOT NULL
);
COMMENT ON TABLE public.segment_history IS 'hotel-rfm: one row per night and segment.';
COMMENT ON COLUMN public.segment_history.segment_id IS 'The segment. An id keeps its meaning from night to night and is never reused.';
COMMENT ON COLUMN public.segment_history.segment_name IS 'The segment''s name.';
COMMENT ON COLUMN public.segment_history.rank IS 'Place by revenue per guest; 1 is the most valuable. The accounts come last.';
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
COMMENT ON COLUMN public.segment_history.is_accounts IS 'The segment of agencies and house accounts, which is no cluster.';
COMMENT ON COLUMN public.segment_history.name_fit IS 'Share of the members who are inside the six bounds that the name claims.';
COMMENT ON COLUMN public.segment_history.recency_from IS 'The lowest R that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segment_history.recency_to IS 'The highest R that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segment_history.frequency_from IS 'The lowest F that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segment_history.frequency_to IS 'The highest F that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segment_history.monetary_from IS 'The lowest M that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segment_history.monetary_to IS 'The highest M that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segment_history.description IS 'The range of each measure, leaving out the lowest and the highest tenth.';
COMMENT ON COLUMN public.segment_history.expected_revenue IS 'Sum of the guests'' expected revenue.';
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
    is_accounts boolean,
    name_fit double precision,
    recency_from integer,
    recency_to integer,
    frequency_from integer,
    frequency_to integer,
    monetary_from numeric(18,4),
    monetary_to numeric(18,4),
    description text,
    expected_revenue numeric(38,4),
    run_id text,
    as_of date
);
COMMENT ON TABLE public.segments IS 'hotel-rfm: one row per segment.';
COMMENT ON COLUMN public.segments.segment_id IS 'The segment. An id keeps its meaning from night to night and is never reused.';
COMMENT ON COLUMN public.segments.segment_name IS 'The segment''s name.';
COMMENT ON COLUMN public.segments.rank IS 'Place by revenue per guest; 1 is the most valuable. The accounts come last.';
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
COMMENT ON COLUMN public.segments.is_accounts IS 'The segment of agencies and house accounts, which is no cluster.';
COMMENT ON COLUMN public.segments.name_fit IS 'Share of the members who are inside the six bounds that the name claims.';
COMMENT ON COLUMN public.segments.recency_from IS 'The lowest R that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segments.recency_to IS 'The highest R that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segments.frequency_from IS 'The lowest F that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segments.frequency_to IS 'The highest F that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segments.monetary_from IS 'The lowest M that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segments.monetary_to IS 'The highest M that the name claims, included. Empty: no claim.';
COMMENT ON COLUMN public.segments.description IS 'The range of each measure, leaving out the lowest and the highest tenth.';
COMMENT ON COLUMN public.segments.expected_revenue IS 'Sum of the guests'' expected revenue.';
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
ALTER TABLE ONLY public.transitions REPLICA IDENTITY FULL;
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
INSERT INTO public.audiences VALUES
	('win_back', 'G10008', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10009', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10024', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10032', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10042', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10044', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10077', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10083', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10104', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10107', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10108', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10112', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10120', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10134', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10137', '20270108T120117987409Z', '2025-12-01'),
	('win_back', 'G10159', '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.bookings VALUES
	('G10025', 'B100220', 'Lakeside', '2026-01-14', '2026-01-17', 3, 135.2500, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10100', 'B100160', 'Harbour', '2025-04-26', '2025-05-02', 6, 562.4400, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10055', 'B100043', 'Harbour', '2023-02-19', '2023-02-20', 1, 125.7000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10011', 'B100111', 'Harbour', '2024-06-24', '2024-06-27', 3, 264.9100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10114', 'B100127', 'Harbour', '2024-09-18', '2024-09-21', 3, 441.7000, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10045', 'B100096', 'Lakeside', '2024-02-27', '2024-02-28', 1, 137.0700, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10071', 'B100237', 'Lakeside', '2026-02-21', '2026-02-27', 6, 1475.8500, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10073', 'B100105', 'Lakeside', '2024-05-02', '2024-05-06', 4, 502.0000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10129', 'B100035', 'Old Town', '2023-01-06', '2023-01-07', 1, 163.1100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10006', 'B100197', 'Harbour', '2025-09-08', '2025-09-09', 1, 89.9600, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10006', 'B100239', 'Harbour', '2026-02-22', '2026-02-23', 1, 111.4300, 'upcoming', NULL, 4, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10142', 'B100015', 'Lakeside', '2022-08-02', '2022-08-05', 3, 438.2600, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10009', 'B100031', 'Old Town', '2022-12-19', '2022-12-21', 2, 254.0500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10009', 'B100089', 'Old Town', '2024-01-15', '2024-01-16', 1, 111.2000, 'counted', 2, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10097', 'B100228', 'Old Town', '2026-02-02', '2026-02-05', 3, 469.5400, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10097', 'B100230', 'Old Town', '2026-02-05', '2026-02-07', 2, 220.9500, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10140', 'B100062', 'Harbour', '2023-09-05', '2023-09-06', 1, 217.5800, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10140', 'B100099', 'Harbour', '2024-03-29', '2024-04-01', 3, 522.3400, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10140', 'B100142', 'Harbour', '2025-01-17', '2025-01-20', 3, 614.7400, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10048', 'B100060', 'Old Town', '2023-08-31', '2023-09-04', 4, 406.3700, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10037', 'B100217', 'Harbour', '2025-12-18', '2025-12-19', 1, 71.7200, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10068', 'B100192', 'Old Town', '2025-08-08', '2025-08-10', 2, 513.2800, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10014', 'B100124', 'Lakeside', '2024-08-29', '2024-09-02', 4, 0.0000, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10016', 'B100169', 'Harbour', '2025-05-21', '2025-05-22', 1, 79.2900, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10013', 'B100232', 'Lakeside', '2026-02-07', '2026-02-09', 2, 219.4500, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10120', 'B100068', 'Lakeside', '2023-10-08', '2023-10-10', 2, 85.3800, 'counted', 2, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10120', 'B100070', 'Lakeside', '2023-10-12', '2023-10-13', 1, 48.6700, 'counted', 3, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10120', 'B100067', 'Harbour', '2023-10-08', '2023-10-09', 1, 56.4200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10108', 'B100007', 'Old Town', '2022-04-28', '2022-04-29', 1, 80.2900, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10108', 'B100046', 'Old Town', '2023-03-04', '2023-03-10', 6, 402.2900, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10108', 'B100047', 'Old Town', '2023-03-17', '2023-03-18', 1, 70.0600, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10108', 'B100050', 'Old Town', '2023-04-04', '2023-04-11', 7, 523.4900, 'counted', 4, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10115', 'B100026', 'Harbour', '2022-10-11', '2022-10-12', 1, 90.2400, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10124', 'B100157', 'Harbour', '2025-03-25', '2025-03-27', 2, 177.3000, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10124', 'B100163', 'Harbour', '2025-05-02', '2025-05-03', 1, 104.2700, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10124', 'B100171', 'Harbour', '2025-06-06', '2025-06-08', 2, 194.2800, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10124', 'B100190', 'Harbour', '2025-08-03', '2025-08-04', 1, 89.8700, 'counted', 4, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10124', 'B100211', 'Harbour', '2025-11-10', '2025-11-11', 1, 87.7700, 'counted', 5, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10124', 'B100216', 'Harbour', '2025-12-09', '2025-12-10', 1, 106.6400, 'upcoming', NULL, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10095', 'B100193', 'Old Town', '2025-08-19', '2025-08-21', 2, 236.8100, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10046', 'B100033', 'Harbour', '2022-12-24', '2022-12-27', 3, 447.7000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10145', 'B100036', 'Harbour', '2023-01-13', '2023-01-15', 2, 308.1500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10064', 'B100130', 'Harbour', '2024-10-10', '2024-10-14', 4, 592.6400, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10021', 'B100138', 'Harbour', '2025-01-11', '2025-01-13', 2, 307.6700, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10052', 'B100174', 'Harbour', '2025-06-12', '2025-06-14', 2, 334.5800, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10127', 'B100240', 'Harbour', '2026-02-25', '2026-03-02', 5, 284.3500, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10094', 'B100222', 'Harbour', '2026-01-17', '2026-01-21', 4, 2207.6800, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10150', 'B100044', 'Old Town', '2023-02-23', '2023-02-24', 1, 117.6200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10153', 'B100032', 'Old Town', '2022-12-23', '2022-12-24', 1, 234.5100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10043', 'B100165', 'Harbour', '2025-05-11', '2025-05-14', 3, 594.7300, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10036', 'B100100', 'Harbour', '2024-04-14', '2024-04-16', 2, 244.9400, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10032', 'B100183', 'Old Town', '2025-07-12', '2025-07-14', 2, 210.2300, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10032', 'B100194', 'Old Town', '2025-08-24', '2025-08-26', 2, 212.0200, 'counted', 2, 2, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10042', 'B100014', 'Old Town', '2022-07-24', '2022-07-25', 1, 92.2100, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10042', 'B100122', 'Old Town', '2024-08-21', '2024-08-23', 2, 213.0700, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10042', 'B100201', 'Old Town', '2025-09-25', '2025-09-28', 3, 336.9300, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10118', 'B100162', 'Lakeside', '2025-04-28', '2025-05-03', 5, 648.7100, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10118', 'B100168', 'Lakeside', '2025-05-18', '2025-05-19', 1, 149.6900, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10118', 'B100177', 'Lakeside', '2025-06-23', '2025-06-25', 2, 258.6900, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10118', 'B100186', 'Lakeside', '2025-07-24', '2025-07-27', 3, 382.8300, 'counted', 4, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10118', 'B100234', 'Lakeside', '2026-02-13', '2026-02-16', 3, 322.4400, 'upcoming', NULL, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10072', 'B100170', 'Harbour', '2025-06-01', '2025-06-08', 7, 446.0400, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10147', 'B100073', 'Harbour', '2023-11-07', '2023-11-08', 1, 130.5000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10027', 'B100108', 'Harbour', '2024-05-22', '2024-05-24', 2, 260.0800, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10128', 'B100071', 'Lakeside', '2023-10-20', '2023-10-22', 2, 291.6200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10146', 'B100141', 'Old Town', '2025-01-14', '2025-01-17', 3, 355.4100, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10110', 'B100013', 'Harbour', '2022-07-08', '2022-07-12', 4, 461.4600, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10112', 'B100052', 'Harbour', '2023-05-13', '2023-05-14', 1, 116.6300, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10112', 'B100069', 'Harbour', '2023-10-11', '2023-10-13', 2, 236.8900, 'counted', 2, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10088', 'B100001', 'Lakeside', '2022-01-03', '2022-01-05', 2, 123.7200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10099', 'B100109', 'Lakeside', '2024-05-28', '2024-06-01', 4, 272.7200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10136', 'B100057', 'Old Town', '2023-07-04', '2023-07-05', 1, 124.2800, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10085', 'B100115', 'Lakeside', '2024-07-19', '2024-07-20', 1, 112.5300, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10154', 'B100206', 'Harbour', '2025-10-08', '2025-10-10', 2, 361.3500, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10089', 'B100159', 'Old Town', '2025-04-15', '2025-04-18', 3, 620.6800, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10044', 'B100107', 'Harbour', '2024-05-13', '2024-05-16', 3, 339.0500, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10044', 'B100203', 'Harbour', '2025-09-30', '2025-10-01', 1, 165.2100, 'counted', 2, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10082', 'B100051', 'Harbour', '2023-04-07', '2023-04-08', 1, 258.5200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10019', 'B100061', 'Harbour', '2023-09-03', '2023-09-05', 2, 276.9200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10061', 'B100180', 'Harbour', '2025-06-26', '2025-06-27', 1, 154.4500, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10065', 'B100136', 'Harbour', '2024-12-19', '2024-12-24', 5, 432.1800, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10020', 'B100041', 'Harbour', '2023-02-03', '2023-02-04', 1, 86.3400, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10138', 'B100198', 'Lakeside', '2025-09-12', '2025-09-15', 3, 913.5000, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10002', 'B100137', 'Old Town', '2025-01-08', '2025-01-12', 4, 564.9100, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10133', 'B100128', 'Harbour', '2024-09-21', '2024-09-23', 2, 499.0700, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10051', 'B100110', 'Lakeside', '2024-06-02', '2024-06-03', 1, 88.6000, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10049', 'B100131', 'Harbour', '2024-10-19', '2024-10-22', 3, 368.0300, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10049', 'B100134', 'Harbour', '2024-11-26', '2024-11-28', 2, 208.8100, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10049', 'B100146', 'Harbour', '2025-02-01', '2025-02-03', 2, 121.2000, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10049', 'B100149', 'Harbour', '2025-02-21', '2025-02-25', 4, 265.8100, 'counted', 4, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10049', 'B100188', 'Harbour', '2025-07-26', '2025-07-27', 1, 81.2400, 'counted', 5, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10049', 'B100189', 'Harbour', '2025-07-29', '2025-08-02', 4, 309.8500, 'counted', 6, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10049', 'B100219', 'Harbour', '2026-01-13', '2026-01-15', 2, 159.1800, 'upcoming', NULL, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10093', 'B100185', 'Lakeside', '2025-07-22', '2025-07-23', 1, 103.0200, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10005', 'B100083', 'Lakeside', '2023-12-25', '2023-12-29', 4, 560.7800, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10102', 'B100102', 'Harbour', '2024-04-19', '2024-04-20', 1, 34.4500, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10123', 'B100123', 'Old Town', '2024-08-26', '2024-08-27', 1, 107.7700, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10149', 'B100209', 'Old Town', '2025-11-02', '2025-11-03', 1, 103.8500, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10149', 'B100210', 'Old Town', '2025-11-03', '2025-11-06', 3, 437.0600, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10149', 'B100223', 'Old Town', '2026-01-21', '2026-01-23', 2, 245.8100, 'upcoming', NULL, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10149', 'B100229', 'Old Town', '2026-02-02', '2026-02-08', 6, 881.5300, 'upcoming', NULL, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10149', 'B100236', 'Old Town', '2026-02-17', '2026-02-19', 2, 360.0500, 'upcoming', NULL, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10149', 'B100238', 'Old Town', '2026-02-21', '2026-02-24', 3, 357.5800, 'upcoming', NULL, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10125', 'B100114', 'Lakeside', '2024-07-06', '2024-07-10', 4, 317.4900, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10035', 'B100191', 'Old Town', '2025-08-07', '2025-08-10', 3, 421.3000, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10035', 'B100196', 'Old Town', '2025-09-06', '2025-09-07', 1, 121.6000, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10035', 'B100200', 'Old Town', '2025-09-18', '2025-09-21', 3, 307.2000, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10074', 'B100092', 'Lakeside', '2024-02-03', '2024-02-04', 1, 103.4700, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10050', 'B100098', 'Old Town', '2024-03-28', '2024-03-29', 1, 115.5100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10098', 'B100233', 'Old Town', '2026-02-13', '2026-02-16', 3, 585.8400, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10077', 'B100144', 'Old Town', '2025-01-24', '2025-01-26', 2, 252.1700, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10077', 'B100148', 'Old Town', '2025-02-20', '2025-02-21', 1, 147.6700, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10077', 'B100151', 'Old Town', '2025-02-24', '2025-02-25', 1, 172.3800, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10141', 'B100208', 'Harbour', '2025-10-27', '2025-10-29', 2, 330.9500, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10104', 'B100155', 'Old Town', '2025-03-13', '2025-03-17', 4, 852.5900, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10104', 'B100175', 'Old Town', '2025-06-16', '2025-06-18', 2, 404.2400, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10004', 'B100034', 'Lakeside', '2022-12-30', '2023-01-01', 2, 201.3400, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10060', 'B100221', 'Old Town', '2026-01-14', '2026-01-16', 2, 229.4200, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10067', 'B100010', 'Harbour', '2022-06-21', '2022-06-22', 1, 138.6000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10126', 'B100158', 'Lakeside', '2025-04-14', '2025-04-16', 2, 400.5200, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10126', 'B100164', 'Lakeside', '2025-05-02', '2025-05-05', 3, 492.6500, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10081', 'B100176', 'Harbour', '2025-06-21', '2025-06-22', 1, 64.4900, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10022', 'B100042', 'Old Town', '2023-02-16', '2023-02-21', 5, 1695.4800, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10030', 'B100080', 'Old Town', '2023-12-14', '2023-12-16', 2, 196.7000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10157', 'B100049', 'Harbour', '2023-04-02', '2023-04-03', 1, 122.9300, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10158', 'B100119', 'Harbour', '2024-08-10', '2024-08-11', 1, 99.0500, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10121', 'B100006', 'Old Town', '2022-04-27', '2022-05-01', 4, 887.1600, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10137', 'B100005', 'Harbour', '2022-04-20', '2022-04-28', 8, 3852.1700, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10137', 'B100018', 'Harbour', '2022-08-08', '2022-08-11', 3, 1086.5400, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10029', 'B100037', 'Harbour', '2023-01-16', '2023-01-17', 1, 124.2500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10034', 'B100084', 'Lakeside', '2023-12-25', '2023-12-27', 2, 95.7700, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10059', 'B100039', 'Harbour', '2023-01-26', '2023-01-27', 1, 187.8500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10159', 'B100004', 'Old Town', '2022-04-09', '2022-04-10', 1, 71.9400, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10159', 'B100008', 'Old Town', '2022-05-27', '2022-05-31', 4, 349.7400, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10159', 'B100019', 'Old Town', '2022-08-12', '2022-08-16', 4, 347.8800, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10159', 'B100020', 'Old Town', '2022-08-14', '2022-08-15', 1, 70.1300, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10159', 'B100045', 'Old Town', '2023-02-24', '2023-02-25', 1, 86.4800, 'counted', 4, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10159', 'B100055', 'Old Town', '2023-06-09', '2023-06-10', 1, 72.6500, 'counted', 5, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10159', 'B100056', 'Old Town', '2023-06-14', '2023-06-15', 1, 103.5000, 'counted', 6, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10024', 'B100077', 'Harbour', '2023-12-07', '2023-12-11', 4, 212.6600, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10024', 'B100087', 'Harbour', '2024-01-08', '2024-01-09', 1, 63.7800, 'counted', 2, 3, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10057', 'B100106', 'Harbour', '2024-05-07', '2024-05-12', 5, 407.2200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10083', 'B100085', 'Old Town', '2023-12-25', '2023-12-26', 1, 201.0000, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10083', 'B100120', 'Old Town', '2024-08-17', '2024-08-18', 1, 215.8200, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10083', 'B100133', 'Old Town', '2024-11-05', '2024-11-06', 1, 170.9500, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10151', 'B100072', 'Harbour', '2023-10-27', '2023-11-05', 9, 2079.4900, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10151', 'B100090', 'Harbour', '2024-01-15', '2024-01-19', 4, 665.2000, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10151', 'B100101', 'Harbour', '2024-04-18', '2024-04-20', 2, 410.1800, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10144', 'B100065', 'Old Town', '2023-09-16', '2023-09-17', 1, 137.2500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10122', 'B100153', 'Lakeside', '2025-03-03', '2025-03-04', 1, 61.4500, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10028', 'B100132', 'Harbour', '2024-10-31', '2024-11-01', 1, 87.1200, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10028', 'B100135', 'Harbour', '2024-11-27', '2024-11-28', 1, 73.6000, 'counted', 2, 4, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10053', 'B100021', 'Lakeside', '2022-08-15', '2022-08-16', 1, 119.9300, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10116', 'B100215', 'Lakeside', '2025-12-09', '2025-12-12', 3, 314.8100, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10058', 'B100235', 'Old Town', '2026-02-15', '2026-02-16', 1, 107.5100, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10111', 'B100103', 'Lakeside', '2024-04-19', '2024-04-21', 2, 234.9600, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10031', 'B100009', 'Old Town', '2022-06-16', '2022-06-17', 1, 147.5100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10056', 'B100181', 'Old Town', '2025-07-05', '2025-07-06', 1, 120.0200, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10139', 'B100121', 'Harbour', '2024-08-19', '2024-08-21', 2, 164.8300, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10010', 'B100112', 'Harbour', '2024-06-28', '2024-07-01', 3, 336.2300, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10033', 'B100023', 'Old Town', '2022-09-08', '2022-09-13', 5, 687.8200, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10033', 'B100048', 'Old Town', '2023-03-26', '2023-03-28', 2, 330.9100, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10033', 'B100053', 'Old Town', '2023-05-17', '2023-05-19', 2, 367.0400, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10033', 'B100095', 'Old Town', '2024-02-27', '2024-03-01', 3, 400.6200, 'counted', 4, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10033', 'B100113', 'Old Town', '2024-07-05', '2024-07-06', 1, -52.9000, 'counted', NULL, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10033', 'B100139', 'Old Town', '2025-01-11', '2025-01-12', 1, 161.9300, 'counted', 5, 1, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10033', 'B100143', 'Old Town', '2025-01-24', '2025-01-28', 4, 482.4600, 'counted', 6, 1, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10054', 'B100126', 'Old Town', '2024-09-08', '2024-09-10', 2, 205.5200, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10091', 'B100029', 'Lakeside', '2022-11-10', '2022-11-11', 1, 253.2800, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10086', 'B100024', 'Old Town', '2022-09-22', '2022-09-23', 1, 154.2700, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10113', 'B100093', 'Harbour', '2024-02-04', '2024-02-05', 1, 100.5100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10109', 'B100081', 'Lakeside', '2023-12-19', '2023-12-21', 2, 204.2500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10063', 'B100184', 'Old Town', '2025-07-12', '2025-07-13', 1, 76.7700, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10092', 'B100150', 'Old Town', '2025-02-21', '2025-02-23', 2, 238.8100, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10096', 'B100094', 'Old Town', '2024-02-05', '2024-02-06', 1, 74.3500, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10007', 'B100152', 'Lakeside', '2025-03-02', '2025-03-04', 2, 133.7100, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10007', 'B100224', 'Lakeside', '2026-01-23', '2026-01-24', 1, 57.0400, 'upcoming', NULL, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10007', 'B100214', 'Old Town', '2025-11-27', '2025-11-29', 2, 147.7300, 'counted', 2, 2, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10084', 'B100091', 'Harbour', '2024-01-26', '2024-01-31', 5, 536.5700, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10078', 'B100172', 'Old Town', '2025-06-11', '2025-06-16', 5, 468.4100, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10080', 'B100063', 'Harbour', '2023-09-07', '2023-09-10', 3, 420.2900, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10134', 'B100038', 'Lakeside', '2023-01-16', '2023-01-17', 1, 254.0600, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10134', 'B100059', 'Lakeside', '2023-07-26', '2023-08-05', 10, 2047.3900, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10134', 'B100116', 'Lakeside', '2024-08-08', '2024-08-10', 2, 542.3500, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10101', 'B100212', 'Old Town', '2025-11-15', '2025-11-18', 3, 341.8000, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10131', 'B100161', 'Harbour', '2025-04-26', '2025-04-28', 2, 204.7700, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10008', 'B100075', 'Harbour', '2023-11-24', '2023-11-25', 1, 112.8100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10008', 'B100086', 'Harbour', '2023-12-31', '2024-01-01', 1, 170.6000, 'counted', 2, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10017', 'B100227', 'Old Town', '2026-02-02', '2026-02-06', 4, 577.7600, 'upcoming', NULL, NULL, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10079', 'B100178', 'Old Town', '2025-06-24', '2025-06-26', 2, 404.2200, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10117', 'B100145', 'Harbour', '2025-01-26', '2025-01-28', 2, 97.1000, 'counted', 1, 4, '20270108T120117987409Z', '2025-12-01', 'Corporate'),
	('G10143', 'B100147', 'Lakeside', '2025-02-11', '2025-02-16', 5, 578.8600, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10107', 'B100079', 'Lakeside', '2023-12-13', '2023-12-17', 4, 1190.9000, 'counted', 3, 1, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10107', 'B100074', 'Harbour', '2023-11-21', '2023-11-22', 1, 350.0200, 'counted', 1, 1, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10107', 'B100078', 'Old Town', '2023-12-09', '2023-12-11', 2, 487.7800, 'counted', 2, 1, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10152', 'B100003', 'Lakeside', '2022-03-18', '2022-03-19', 1, 258.9900, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10026', 'B100011', 'Harbour', '2022-07-05', '2022-07-08', 3, 352.0100, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Direct'),
	('G10070', 'B100064', 'Harbour', '2023-09-12', '2023-09-15', 3, 319.7000, 'counted', 1, 3, '20270108T120117987409Z', '2025-12-01', 'Phone'),
	('G10066', 'B100204', 'Lakeside', '2025-10-01', '2025-10-05', 4, 466.5300, 'counted', 1, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency'),
	('G10066', 'B100231', 'Lakeside', '2026-02-06', '2026-02-07', 1, 98.3600, 'upcoming', NULL, 2, '20270108T120117987409Z', '2025-12-01', 'Online agency');
INSERT INTO public.centre_distances VALUES
	(1, 2, 2.817935977801353, '20270108T120117987409Z', '2025-12-01'),
	(1, 3, 3.3823318771322772, '20270108T120117987409Z', '2025-12-01'),
	(1, 4, 3.8224575197760333, '20270108T120117987409Z', '2025-12-01'),
	(2, 3, 2.0645289911415703, '20270108T120117987409Z', '2025-12-01'),
	(2, 4, 1.7139771885402073, '20270108T120117987409Z', '2025-12-01'),
	(3, 4, 1.7291766106373494, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.daily_totals VALUES
	('2022-01-05', 'lakeside', 1, 123.7200, 1, 123.7200, '20270108T120117987409Z', '2025-12-01'),
	('2022-03-19', 'lakeside', 1, 258.9900, 1, 258.9900, '20270108T120117987409Z', '2025-12-01'),
	('2022-04-10', 'old town', 1, 71.9400, 1, 71.9400, '20270108T120117987409Z', '2025-12-01'),
	('2022-04-28', 'harbour', 1, 3852.1700, 1, 3852.1700, '20270108T120117987409Z', '2025-12-01'),
	('2022-04-29', 'old town', 1, 80.2900, 1, 80.2900, '20270108T120117987409Z', '2025-12-01'),
	('2022-05-01', 'old town', 1, 887.1600, 1, 887.1600, '20270108T120117987409Z', '2025-12-01'),
	('2022-05-31', 'old town', 1, 349.7400, 1, 349.7400, '20270108T120117987409Z', '2025-12-01'),
	('2022-06-17', 'old town', 1, 147.5100, 1, 147.5100, '20270108T120117987409Z', '2025-12-01'),
	('2022-06-22', 'harbour', 1, 138.6000, 1, 138.6000, '20270108T120117987409Z', '2025-12-01'),
	('2022-07-08', 'harbour', 1, 352.0100, 1, 352.0100, '20270108T120117987409Z', '2025-12-01'),
	('2022-07-12', 'harbour', 1, 461.4600, 1, 461.4600, '20270108T120117987409Z', '2025-12-01'),
	('2022-07-25', 'old town', 1, 92.2100, 1, 92.2100, '20270108T120117987409Z', '2025-12-01'),
	('2022-08-05', 'lakeside', 1, 438.2600, 1, 438.2600, '20270108T120117987409Z', '2025-12-01'),
	('2022-08-11', 'harbour', 1, 1086.5400, 1, 1086.5400, '20270108T120117987409Z', '2025-12-01'),
	('2022-08-15', 'old town', 1, 70.1300, 1, 70.1300, '20270108T120117987409Z', '2025-12-01'),
	('2022-08-16', 'lakeside', 1, 119.9300, 1, 119.9300, '20270108T120117987409Z', '2025-12-01'),
	('2022-08-16', 'old town', 1, 347.8800, 1, 347.8800, '20270108T120117987409Z', '2025-12-01'),
	('2022-09-13', 'old town', 1, 687.8200, 1, 687.8200, '20270108T120117987409Z', '2025-12-01'),
	('2022-09-23', 'old town', 1, 154.2700, 1, 154.2700, '20270108T120117987409Z', '2025-12-01'),
	('2022-10-12', 'harbour', 1, 90.2400, 1, 90.2400, '20270108T120117987409Z', '2025-12-01'),
	('2022-11-11', 'lakeside', 1, 253.2800, 1, 253.2800, '20270108T120117987409Z', '2025-12-01'),
	('2022-12-21', 'old town', 1, 254.0500, 1, 254.0500, '20270108T120117987409Z', '2025-12-01'),
	('2022-12-24', 'old town', 1, 234.5100, 1, 234.5100, '20270108T120117987409Z', '2025-12-01'),
	('2022-12-27', 'harbour', 1, 447.7000, 1, 447.7000, '20270108T120117987409Z', '2025-12-01'),
	('2023-01-01', 'lakeside', 1, 201.3400, 1, 201.3400, '20270108T120117987409Z', '2025-12-01'),
	('2023-01-07', 'old town', 1, 163.1100, 1, 163.1100, '20270108T120117987409Z', '2025-12-01'),
	('2023-01-15', 'harbour', 1, 308.1500, 1, 308.1500, '20270108T120117987409Z', '2025-12-01'),
	('2023-01-17', 'harbour', 1, 124.2500, 1, 124.2500, '20270108T120117987409Z', '2025-12-01'),
	('2023-01-17', 'lakeside', 1, 254.0600, 1, 254.0600, '20270108T120117987409Z', '2025-12-01'),
	('2023-01-27', 'harbour', 1, 187.8500, 1, 187.8500, '20270108T120117987409Z', '2025-12-01'),
	('2023-02-04', 'harbour', 1, 86.3400, 1, 86.3400, '20270108T120117987409Z', '2025-12-01'),
	('2023-02-20', 'harbour', 1, 125.7000, 1, 125.7000, '20270108T120117987409Z', '2025-12-01'),
	('2023-02-21', 'old town', 1, 1695.4800, 1, 1695.4800, '20270108T120117987409Z', '2025-12-01'),
	('2023-02-24', 'old town', 1, 117.6200, 1, 117.6200, '20270108T120117987409Z', '2025-12-01'),
	('2023-02-25', 'old town', 1, 86.4800, 1, 86.4800, '20270108T120117987409Z', '2025-12-01'),
	('2023-03-10', 'old town', 1, 402.2900, 1, 402.2900, '20270108T120117987409Z', '2025-12-01'),
	('2023-03-18', 'old town', 1, 70.0600, 1, 70.0600, '20270108T120117987409Z', '2025-12-01'),
	('2023-03-28', 'old town', 1, 330.9100, 1, 330.9100, '20270108T120117987409Z', '2025-12-01'),
	('2023-04-03', 'harbour', 1, 122.9300, 1, 122.9300, '20270108T120117987409Z', '2025-12-01'),
	('2023-04-08', 'harbour', 1, 258.5200, 1, 258.5200, '20270108T120117987409Z', '2025-12-01'),
	('2023-04-11', 'old town', 1, 523.4900, 1, 523.4900, '20270108T120117987409Z', '2025-12-01'),
	('2023-05-14', 'harbour', 1, 116.6300, 1, 116.6300, '20270108T120117987409Z', '2025-12-01'),
	('2023-05-19', 'old town', 1, 367.0400, 1, 367.0400, '20270108T120117987409Z', '2025-12-01'),
	('2023-06-10', 'old town', 1, 72.6500, 1, 72.6500, '20270108T120117987409Z', '2025-12-01'),
	('2023-06-15', 'old town', 1, 103.5000, 1, 103.5000, '20270108T120117987409Z', '2025-12-01'),
	('2023-07-05', 'old town', 1, 124.2800, 1, 124.2800, '20270108T120117987409Z', '2025-12-01'),
	('2023-08-05', 'lakeside', 1, 2047.3900, 1, 2047.3900, '20270108T120117987409Z', '2025-12-01'),
	('2023-09-04', 'old town', 1, 406.3700, 1, 406.3700, '20270108T120117987409Z', '2025-12-01'),
	('2023-09-05', 'harbour', 1, 276.9200, 1, 276.9200, '20270108T120117987409Z', '2025-12-01'),
	('2023-09-06', 'harbour', 1, 217.5800, 1, 217.5800, '20270108T120117987409Z', '2025-12-01'),
	('2023-09-10', 'harbour', 1, 420.2900, 1, 420.2900, '20270108T120117987409Z', '2025-12-01'),
	('2023-09-15', 'harbour', 1, 319.7000, 1, 319.7000, '20270108T120117987409Z', '2025-12-01'),
	('2023-09-17', 'old town', 1, 137.2500, 1, 137.2500, '20270108T120117987409Z', '2025-12-01'),
	('2023-10-09', 'harbour', 1, 56.4200, 1, 56.4200, '20270108T120117987409Z', '2025-12-01'),
	('2023-10-10', 'lakeside', 1, 85.3800, 1, 85.3800, '20270108T120117987409Z', '2025-12-01'),
	('2023-10-13', 'harbour', 1, 236.8900, 1, 236.8900, '20270108T120117987409Z', '2025-12-01'),
	('2023-10-13', 'lakeside', 1, 48.6700, 1, 48.6700, '20270108T120117987409Z', '2025-12-01'),
	('2023-10-22', 'lakeside', 1, 291.6200, 1, 291.6200, '20270108T120117987409Z', '2025-12-01'),
	('2023-11-05', 'harbour', 1, 2079.4900, 1, 2079.4900, '20270108T120117987409Z', '2025-12-01'),
	('2023-11-08', 'harbour', 1, 130.5000, 1, 130.5000, '20270108T120117987409Z', '2025-12-01'),
	('2023-11-22', 'harbour', 1, 350.0200, 1, 350.0200, '20270108T120117987409Z', '2025-12-01'),
	('2023-11-25', 'harbour', 1, 112.8100, 1, 112.8100, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-11', 'harbour', 1, 212.6600, 1, 212.6600, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-11', 'old town', 1, 487.7800, 1, 487.7800, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-16', 'old town', 1, 196.7000, 1, 196.7000, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-17', 'lakeside', 1, 1190.9000, 1, 1190.9000, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-21', 'lakeside', 1, 204.2500, 1, 204.2500, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-26', 'old town', 1, 201.0000, 1, 201.0000, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-27', 'lakeside', 1, 95.7700, 1, 95.7700, '20270108T120117987409Z', '2025-12-01'),
	('2023-12-29', 'lakeside', 1, 560.7800, 1, 560.7800, '20270108T120117987409Z', '2025-12-01'),
	('2024-01-01', 'harbour', 1, 170.6000, 1, 170.6000, '20270108T120117987409Z', '2025-12-01'),
	('2024-01-09', 'harbour', 1, 63.7800, 1, 63.7800, '20270108T120117987409Z', '2025-12-01'),
	('2024-01-16', 'old town', 1, 111.2000, 1, 111.2000, '20270108T120117987409Z', '2025-12-01'),
	('2024-01-19', 'harbour', 1, 665.2000, 1, 665.2000, '20270108T120117987409Z', '2025-12-01'),
	('2024-01-31', 'harbour', 1, 536.5700, 1, 536.5700, '20270108T120117987409Z', '2025-12-01'),
	('2024-02-04', 'lakeside', 1, 103.4700, 1, 103.4700, '20270108T120117987409Z', '2025-12-01'),
	('2024-02-05', 'harbour', 1, 100.5100, 1, 100.5100, '20270108T120117987409Z', '2025-12-01'),
	('2024-02-06', 'old town', 1, 74.3500, 1, 74.3500, '20270108T120117987409Z', '2025-12-01'),
	('2024-02-28', 'lakeside', 1, 137.0700, 1, 137.0700, '20270108T120117987409Z', '2025-12-01'),
	('2024-03-01', 'old town', 1, 400.6200, 1, 400.6200, '20270108T120117987409Z', '2025-12-01'),
	('2024-03-29', 'old town', 1, 115.5100, 1, 115.5100, '20270108T120117987409Z', '2025-12-01'),
	('2024-04-01', 'harbour', 1, 522.3400, 1, 522.3400, '20270108T120117987409Z', '2025-12-01'),
	('2024-04-16', 'harbour', 1, 244.9400, 1, 244.9400, '20270108T120117987409Z', '2025-12-01'),
	('2024-04-20', 'harbour', 2, 444.6300, 2, 444.6300, '20270108T120117987409Z', '2025-12-01'),
	('2024-04-21', 'lakeside', 1, 234.9600, 1, 234.9600, '20270108T120117987409Z', '2025-12-01'),
	('2024-05-06', 'lakeside', 1, 502.0000, 1, 502.0000, '20270108T120117987409Z', '2025-12-01'),
	('2024-05-12', 'harbour', 1, 407.2200, 1, 407.2200, '20270108T120117987409Z', '2025-12-01'),
	('2024-05-16', 'harbour', 1, 339.0500, 1, 339.0500, '20270108T120117987409Z', '2025-12-01'),
	('2024-05-24', 'harbour', 1, 260.0800, 1, 260.0800, '20270108T120117987409Z', '2025-12-01'),
	('2024-06-01', 'lakeside', 1, 272.7200, 1, 272.7200, '20270108T120117987409Z', '2025-12-01'),
	('2024-06-03', 'lakeside', 1, 88.6000, 1, 88.6000, '20270108T120117987409Z', '2025-12-01'),
	('2024-06-27', 'harbour', 1, 264.9100, 1, 264.9100, '20270108T120117987409Z', '2025-12-01'),
	('2024-07-01', 'harbour', 1, 336.2300, 1, 336.2300, '20270108T120117987409Z', '2025-12-01'),
	('2024-07-06', 'old town', 1, -52.9000, 1, -52.9000, '20270108T120117987409Z', '2025-12-01'),
	('2024-07-10', 'lakeside', 1, 317.4900, 1, 317.4900, '20270108T120117987409Z', '2025-12-01'),
	('2024-07-20', 'lakeside', 1, 112.5300, 1, 112.5300, '20270108T120117987409Z', '2025-12-01'),
	('2024-08-10', 'lakeside', 1, 542.3500, 1, 542.3500, '20270108T120117987409Z', '2025-12-01'),
	('2024-08-11', 'harbour', 1, 99.0500, 1, 99.0500, '20270108T120117987409Z', '2025-12-01'),
	('2024-08-18', 'old town', 1, 215.8200, 1, 215.8200, '20270108T120117987409Z', '2025-12-01'),
	('2024-08-21', 'harbour', 1, 164.8300, 1, 164.8300, '20270108T120117987409Z', '2025-12-01'),
	('2024-08-23', 'old town', 1, 213.0700, 1, 213.0700, '20270108T120117987409Z', '2025-12-01'),
	('2024-08-27', 'old town', 1, 107.7700, 1, 107.7700, '20270108T120117987409Z', '2025-12-01'),
	('2024-09-02', 'lakeside', 1, 0.0000, 1, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('2024-09-10', 'old town', 1, 205.5200, 1, 205.5200, '20270108T120117987409Z', '2025-12-01'),
	('2024-09-21', 'harbour', 1, 441.7000, 1, 441.7000, '20270108T120117987409Z', '2025-12-01'),
	('2024-09-23', 'harbour', 1, 499.0700, 1, 499.0700, '20270108T120117987409Z', '2025-12-01'),
	('2024-10-14', 'harbour', 1, 592.6400, 1, 592.6400, '20270108T120117987409Z', '2025-12-01'),
	('2024-10-22', 'harbour', 1, 368.0300, 1, 368.0300, '20270108T120117987409Z', '2025-12-01'),
	('2024-11-01', 'harbour', 1, 87.1200, 1, 87.1200, '20270108T120117987409Z', '2025-12-01'),
	('2024-11-06', 'old town', 1, 170.9500, 1, 170.9500, '20270108T120117987409Z', '2025-12-01'),
	('2024-11-28', 'harbour', 2, 282.4100, 2, 282.4100, '20270108T120117987409Z', '2025-12-01'),
	('2024-12-24', 'harbour', 1, 432.1800, 1, 432.1800, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-12', 'old town', 2, 726.8400, 2, 726.8400, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-13', 'harbour', 1, 307.6700, 1, 307.6700, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-17', 'old town', 1, 355.4100, 1, 355.4100, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-20', 'harbour', 1, 614.7400, 1, 614.7400, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-26', 'old town', 1, 252.1700, 1, 252.1700, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-28', 'harbour', 1, 97.1000, 1, 97.1000, '20270108T120117987409Z', '2025-12-01'),
	('2025-01-28', 'old town', 1, 482.4600, 1, 482.4600, '20270108T120117987409Z', '2025-12-01'),
	('2025-02-03', 'harbour', 1, 121.2000, 1, 121.2000, '20270108T120117987409Z', '2025-12-01'),
	('2025-02-16', 'lakeside', 1, 578.8600, 1, 578.8600, '20270108T120117987409Z', '2025-12-01'),
	('2025-02-21', 'old town', 1, 147.6700, 1, 147.6700, '20270108T120117987409Z', '2025-12-01'),
	('2025-02-23', 'old town', 1, 238.8100, 1, 238.8100, '20270108T120117987409Z', '2025-12-01'),
	('2025-02-25', 'harbour', 1, 265.8100, 1, 265.8100, '20270108T120117987409Z', '2025-12-01'),
	('2025-02-25', 'old town', 1, 172.3800, 1, 172.3800, '20270108T120117987409Z', '2025-12-01'),
	('2025-03-04', 'lakeside', 2, 195.1600, 2, 195.1600, '20270108T120117987409Z', '2025-12-01'),
	('2025-03-09', 'lakeside', 1, 90.3100, 1, 90.3100, '20270108T120117987409Z', '2025-12-01'),
	('2025-03-17', 'old town', 1, 852.5900, 1, 852.5900, '20270108T120117987409Z', '2025-12-01'),
	('2025-03-27', 'harbour', 1, 177.3000, 1, 177.3000, '20270108T120117987409Z', '2025-12-01'),
	('2025-04-16', 'lakeside', 1, 400.5200, 1, 400.5200, '20270108T120117987409Z', '2025-12-01'),
	('2025-04-18', 'old town', 1, 620.6800, 1, 620.6800, '20270108T120117987409Z', '2025-12-01'),
	('2025-04-28', 'harbour', 1, 204.7700, 1, 204.7700, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-02', 'harbour', 1, 562.4400, 1, 562.4400, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-03', 'harbour', 1, 104.2700, 1, 104.2700, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-03', 'lakeside', 1, 648.7100, 1, 648.7100, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-05', 'lakeside', 1, 492.6500, 1, 492.6500, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-14', 'harbour', 1, 594.7300, 1, 594.7300, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-19', 'lakeside', 1, 149.6900, 1, 149.6900, '20270108T120117987409Z', '2025-12-01'),
	('2025-05-22', 'harbour', 1, 79.2900, 1, 79.2900, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-08', 'harbour', 2, 640.3200, 2, 640.3200, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-14', 'harbour', 1, 334.5800, 1, 334.5800, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-16', 'old town', 1, 468.4100, 1, 468.4100, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-18', 'old town', 1, 404.2400, 1, 404.2400, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-22', 'harbour', 1, 64.4900, 1, 64.4900, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-25', 'lakeside', 1, 258.6900, 1, 258.6900, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-26', 'old town', 1, 404.2200, 1, 404.2200, '20270108T120117987409Z', '2025-12-01'),
	('2025-06-27', 'harbour', 1, 154.4500, 1, 154.4500, '20270108T120117987409Z', '2025-12-01'),
	('2025-07-06', 'old town', 1, 120.0200, 1, 120.0200, '20270108T120117987409Z', '2025-12-01'),
	('2025-07-13', 'old town', 1, 76.7700, 1, 76.7700, '20270108T120117987409Z', '2025-12-01'),
	('2025-07-14', 'old town', 1, 210.2300, 1, 210.2300, '20270108T120117987409Z', '2025-12-01'),
	('2025-07-23', 'lakeside', 1, 103.0200, 1, 103.0200, '20270108T120117987409Z', '2025-12-01'),
	('2025-07-27', 'harbour', 1, 81.2400, 1, 81.2400, '20270108T120117987409Z', '2025-12-01'),
	('2025-07-27', 'lakeside', 1, 382.8300, 1, 382.8300, '20270108T120117987409Z', '2025-12-01'),
	('2025-08-02', 'harbour', 1, 309.8500, 1, 309.8500, '20270108T120117987409Z', '2025-12-01'),
	('2025-08-04', 'harbour', 1, 89.8700, 1, 89.8700, '20270108T120117987409Z', '2025-12-01'),
	('2025-08-10', 'old town', 2, 934.5800, 2, 934.5800, '20270108T120117987409Z', '2025-12-01'),
	('2025-08-21', 'old town', 1, 236.8100, 1, 236.8100, '20270108T120117987409Z', '2025-12-01'),
	('2025-08-26', 'old town', 1, 212.0200, 1, 212.0200, '20270108T120117987409Z', '2025-12-01'),
	('2025-09-07', 'old town', 1, 121.6000, 1, 121.6000, '20270108T120117987409Z', '2025-12-01'),
	('2025-09-09', 'harbour', 1, 89.9600, 1, 89.9600, '20270108T120117987409Z', '2025-12-01'),
	('2025-09-15', 'lakeside', 1, 913.5000, 1, 913.5000, '20270108T120117987409Z', '2025-12-01'),
	('2025-09-21', 'old town', 1, 307.2000, 1, 307.2000, '20270108T120117987409Z', '2025-12-01'),
	('2025-09-28', 'old town', 1, 336.9300, 1, 336.9300, '20270108T120117987409Z', '2025-12-01'),
	('2025-10-01', 'harbour', 1, 165.2100, 1, 165.2100, '20270108T120117987409Z', '2025-12-01'),
	('2025-10-05', 'lakeside', 1, 466.5300, 1, 466.5300, '20270108T120117987409Z', '2025-12-01'),
	('2025-10-10', 'harbour', 1, 361.3500, 1, 361.3500, '20270108T120117987409Z', '2025-12-01'),
	('2025-10-29', 'harbour', 1, 330.9500, 1, 330.9500, '20270108T120117987409Z', '2025-12-01'),
	('2025-11-03', 'old town', 1, 103.8500, 1, 103.8500, '20270108T120117987409Z', '2025-12-01'),
	('2025-11-06', 'old town', 1, 437.0600, 1, 437.0600, '20270108T120117987409Z', '2025-12-01'),
	('2025-11-11', 'harbour', 1, 87.7700, 1, 87.7700, '20270108T120117987409Z', '2025-12-01'),
	('2025-11-18', 'old town', 1, 341.8000, 1, 341.8000, '20270108T120117987409Z', '2025-12-01'),
	('2025-11-29', 'old town', 1, 147.7300, 1, 147.7300, '20270108T120117987409Z', '2025-12-01'),
	('2025-12-10', 'harbour', 1, 106.6400, 1, 106.6400, '20270108T120117987409Z', '2025-12-01'),
	('2025-12-12', 'lakeside', 1, 314.8100, 1, 314.8100, '20270108T120117987409Z', '2025-12-01'),
	('2025-12-19', 'harbour', 1, 71.7200, 1, 71.7200, '20270108T120117987409Z', '2025-12-01'),
	('2026-01-15', 'harbour', 1, 159.1800, 1, 159.1800, '20270108T120117987409Z', '2025-12-01'),
	('2026-01-16', 'old town', 1, 229.4200, 1, 229.4200, '20270108T120117987409Z', '2025-12-01'),
	('2026-01-17', 'lakeside', 1, 135.2500, 1, 135.2500, '20270108T120117987409Z', '2025-12-01'),
	('2026-01-21', 'harbour', 1, 2207.6800, 1, 2207.6800, '20270108T120117987409Z', '2025-12-01'),
	('2026-01-23', 'old town', 1, 245.8100, 1, 245.8100, '20270108T120117987409Z', '2025-12-01'),
	('2026-01-24', 'lakeside', 1, 57.0400, 1, 57.0400, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-05', 'old town', 1, 469.5400, 1, 469.5400, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-06', 'old town', 1, 577.7600, 1, 577.7600, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-07', 'lakeside', 1, 98.3600, 1, 98.3600, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-07', 'old town', 1, 220.9500, 1, 220.9500, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-08', 'old town', 1, 881.5300, 1, 881.5300, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-09', 'lakeside', 1, 219.4500, 1, 219.4500, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-16', 'lakeside', 1, 322.4400, 1, 322.4400, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-16', 'old town', 2, 693.3500, 2, 693.3500, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-19', 'old town', 1, 360.0500, 1, 360.0500, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-23', 'harbour', 1, 111.4300, 1, 111.4300, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-24', 'old town', 1, 357.5800, 1, 357.5800, '20270108T120117987409Z', '2025-12-01'),
	('2026-02-27', 'lakeside', 1, 1475.8500, 1, 1475.8500, '20270108T120117987409Z', '2025-12-01'),
	('2026-03-02', 'harbour', 1, 284.3500, 1, 284.3500, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.grade_cutoffs VALUES
	('frequency', 1, NULL, 1.0000, 94, '20270108T120117987409Z', '2025-12-01'),
	('frequency', 2, 1.0000, 2.0000, 11, '20270108T120117987409Z', '2025-12-01'),
	('frequency', 3, 2.0000, NULL, 15, '20270108T120117987409Z', '2025-12-01'),
	('monetary', 1, NULL, 190.4700, 40, '20270108T120117987409Z', '2025-12-01'),
	('monetary', 2, 190.4700, 432.1800, 40, '20270108T120117987409Z', '2025-12-01'),
	('monetary', 3, 432.1800, NULL, 40, '20270108T120117987409Z', '2025-12-01'),
	('recency', 1, 540.0000, NULL, 61, '20270108T120117987409Z', '2025-12-01'),
	('recency', 2, 180.0000, 540.0000, 32, '20270108T120117987409Z', '2025-12-01'),
	('recency', 3, NULL, 180.0000, 27, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.guest_history VALUES
	('G10002', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10004', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10005', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10006', 4, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10007', 4, '2025-09-01', '2025-12-01', '20270108T120114374742Z', '2025-09-01'),
	('G10007', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10008', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10009', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10010', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10011', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10014', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10016', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10019', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10020', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10021', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10022', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10024', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10026', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10027', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10028', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10029', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10030', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10031', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10032', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10033', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10034', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10035', 2, '2025-09-01', '2025-12-01', '20270108T120114374742Z', '2025-09-01'),
	('G10035', 1, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10036', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10042', 2, '2025-09-01', '2025-12-01', '20270108T120114374742Z', '2025-09-01'),
	('G10042', 1, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10043', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10044', 3, '2025-09-01', '2025-12-01', '20270108T120114374742Z', '2025-09-01'),
	('G10044', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10045', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10046', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10048', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10049', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10050', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10051', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10052', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10053', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10054', 4, '2025-09-01', '2025-12-01', '20270108T120114374742Z', '2025-09-01'),
	('G10054', 3, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10055', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10056', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10057', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10059', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10061', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10063', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10064', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10065', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10066', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10067', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10068', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10070', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10072', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10073', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10074', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10077', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10078', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10079', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10080', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10081', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10082', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10083', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10084', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10085', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10086', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10088', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10089', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10091', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10092', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10093', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10095', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10096', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10099', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10100', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10101', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10102', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10104', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10107', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10108', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10109', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10110', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10111', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10112', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10113', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10114', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10115', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10117', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10118', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10120', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10121', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10122', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10123', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10124', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10125', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10126', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10128', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10129', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10131', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10133', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10134', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10136', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10137', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10138', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10139', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10140', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10141', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10142', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10143', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10144', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10145', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10146', 2, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10147', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10149', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10150', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10151', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10152', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10153', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10154', 2, '2025-12-01', NULL, '20270108T120117987409Z', '2025-12-01'),
	('G10157', 3, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10158', 4, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01'),
	('G10159', 1, '2025-09-01', NULL, '20270108T120114374742Z', '2025-09-01');
INSERT INTO public.guest_segments VALUES
	('G10002', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 323, 1, 564.9100, 2, 1, 3, '213', '2025-01-08', '2025-01-12', 1, 4, 1, 1, NULL, false, 2, '2025-09-01', 0.048059, 0.069596, 35.5300, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10004', 3, 'Gone over 15 months, spent up to 900', 1065, 1, 201.3400, 1, 1, 2, '112', '2022-12-30', '2023-01-01', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.00327, 0.003956, 0.9100, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10005', 3, 'Gone over 15 months, spent up to 900', 703, 1, 560.7800, 1, 1, 3, '113', '2023-12-25', '2023-12-29', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.008855, 0.01137, 5.7700, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10006', 4, 'Here in the last 18 months, spent up to 200', 83, 1, 89.9600, 3, 1, 1, '311', '2025-09-08', '2025-09-09', 1, 1, 1, 1, '2026-02-22', false, NULL, '2025-12-01', 0.074587, 0.127346, 18.4900, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10006@example.org'),
	('G10007', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 2, 2, 281.4400, 3, 2, 2, '322', '2025-03-02', '2025-11-29', 2, 4, 2, 2, '2026-01-23', false, 4, '2025-12-01', 0.325534, 0.584044, 96.5600, 'Old Town', '2025-11-27', true, '20270108T120117987409Z', '2025-12-01', 'g10007@example.org'),
	('G10008', 3, 'Gone over 15 months, spent up to 900', 700, 2, 283.4100, 1, 2, 2, '122', '2023-11-24', '2024-01-01', 2, 2, 2, 2, NULL, false, 3, '2025-09-01', 0.008433, 0.012436, 2.0700, 'Harbour', '2023-12-31', true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10009', 3, 'Gone over 15 months, spent up to 900', 685, 2, 365.2500, 1, 2, 2, '122', '2022-12-19', '2024-01-16', 2, 3, 2, 2, NULL, false, 3, '2025-09-01', 0.04923, 0.06629, 13.3700, 'Old Town', '2024-01-15', true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10010', 3, 'Gone over 15 months, spent up to 900', 518, 1, 336.2300, 2, 1, 2, '212', '2024-06-28', '2024-07-01', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.012371, 0.016675, 5.5800, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10010@example.org'),
	('G10011', 3, 'Gone over 15 months, spent up to 900', 522, 1, 264.9100, 2, 1, 2, '212', '2024-06-24', '2024-06-27', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.011461, 0.015431, 4.3200, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10014', 4, 'Here in the last 18 months, spent up to 200', 455, 1, 0.0000, 2, 1, 1, '211', '2024-08-29', '2024-09-02', 1, 4, 1, 1, NULL, false, 4, '2025-09-01', 0.007298, 0.010051, 0.7600, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10014@example.org'),
	('G10016', 4, 'Here in the last 18 months, spent up to 200', 193, 1, 79.2900, 2, 1, 1, '211', '2025-05-21', '2025-05-22', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.044737, 0.070084, 9.6000, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10019', 3, 'Gone over 15 months, spent up to 900', 818, 1, 276.9200, 1, 1, 2, '112', '2023-09-03', '2023-09-05', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.005675, 0.007126, 2.0600, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10020', 3, 'Gone over 15 months, spent up to 900', 1031, 1, 86.3400, 1, 1, 1, '111', '2023-02-03', '2023-02-04', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002809, 0.003414, 0.4900, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10020@example.org'),
	('G10021', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 322, 1, 307.6700, 2, 1, 2, '212', '2025-01-11', '2025-01-13', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.041179, 0.059774, 18.6900, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10022', 3, 'Gone over 15 months, spent up to 900', 1014, 1, 1695.4800, 1, 1, 3, '113', '2023-02-16', '2023-02-21', 1, 5, 1, 1, NULL, false, 3, '2025-09-01', 0.006499, 0.007908, 10.9200, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10022@example.org'),
	('G10024', 3, 'Gone over 15 months, spent up to 900', 692, 2, 276.4400, 1, 2, 2, '122', '2023-12-07', '2024-01-09', 2, 5, 2, 2, NULL, false, 3, '2025-09-01', 0.008078, 0.011963, 1.9500, 'Harbour', '2024-01-08', true, '20270108T120117987409Z', '2025-12-01', 'g10024@example.org'),
	('G10026', 3, 'Gone over 15 months, spent up to 900', 1242, 1, 352.0100, 1, 1, 2, '112', '2022-07-05', '2022-07-08', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.002862, 0.003393, 1.1800, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10026@example.org'),
	('G10027', 3, 'Gone over 15 months, spent up to 900', 556, 1, 260.0800, 1, 1, 2, '112', '2024-05-22', '2024-05-24', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.010402, 0.013868, 3.8300, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10028', 4, 'Here in the last 18 months, spent up to 200', 368, 2, 160.7200, 2, 2, 1, '221', '2024-10-31', '2024-11-28', 2, 2, 2, 2, NULL, false, 4, '2025-09-01', 0.023547, 0.040401, 4.5600, 'Harbour', '2024-11-27', false, '20270108T120117987409Z', '2025-12-01', 'g10028@example.org'),
	('G10029', 3, 'Gone over 15 months, spent up to 900', 1049, 1, 124.2500, 1, 1, 1, '111', '2023-01-16', '2023-01-17', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002973, 0.003604, 0.6200, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10029@example.org'),
	('G10030', 3, 'Gone over 15 months, spent up to 900', 716, 1, 196.7000, 1, 1, 2, '112', '2023-12-14', '2023-12-16', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.00647, 0.00829, 1.8800, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10031', 3, 'Gone over 15 months, spent up to 900', 1263, 1, 147.5100, 1, 1, 1, '111', '2022-06-16', '2022-06-17', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002202, 0.002605, 0.4900, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10032', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 97, 2, 422.2500, 3, 2, 2, '322', '2025-07-12', '2025-08-26', 2, 4, 2, 2, NULL, false, 2, '2025-09-01', 0.196126, 0.407997, 92.4300, 'Old Town', '2025-08-24', true, '20270108T120117987409Z', '2025-12-01', 'g10032@example.org'),
	('G10033', 1, 'Repeat guests, spent 500+', 307, 6, 2377.8800, 2, 3, 3, '233', '2022-09-08', '2025-01-28', 6, 17, 6, 7, NULL, false, 1, '2025-09-01', 0.358053, 0.666122, 261.8700, 'Old Town', '2023-03-26', false, '20270108T120117987409Z', '2025-12-01', 'g10033@example.org'),
	('G10034', 3, 'Gone over 15 months, spent up to 900', 705, 1, 95.7700, 1, 1, 1, '111', '2023-12-25', '2023-12-27', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.005535, 0.00711, 1.0600, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10035', 1, 'Repeat guests, spent 500+', 71, 3, 850.1000, 3, 3, 3, '333', '2025-08-07', '2025-09-21', 3, 7, 3, 3, NULL, false, 2, '2025-12-01', 0.294659, 0.78767, 226.4900, 'Old Town', '2025-09-06', false, '20270108T120117987409Z', '2025-12-01', 'g10035@example.org'),
	('G10036', 3, 'Gone over 15 months, spent up to 900', 594, 1, 244.9400, 1, 1, 2, '112', '2024-04-14', '2024-04-16', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.009247, 0.0122, 3.2300, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10042', 1, 'Repeat guests, spent 500+', 64, 3, 642.2100, 3, 3, 3, '333', '2022-07-24', '2025-09-28', 3, 6, 3, 3, NULL, false, 2, '2025-12-01', 0.379291, 0.52411, 117.6900, 'Old Town', '2024-08-21', true, '20270108T120117987409Z', '2025-12-01', 'g10042@example.org'),
	('G10043', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 201, 1, 594.7300, 2, 1, 3, '213', '2025-05-11', '2025-05-14', 1, 3, 1, 1, NULL, false, 2, '2025-09-01', 0.071198, 0.110388, 58.8900, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10043@example.org'),
	('G10044', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 61, 2, 504.2600, 3, 2, 3, '323', '2024-05-13', '2025-10-01', 2, 4, 2, 2, NULL, false, 3, '2025-12-01', 0.26409, 0.40096, 105.1300, 'Harbour', '2025-09-30', true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10045', 3, 'Gone over 15 months, spent up to 900', 642, 1, 137.0700, 1, 1, 1, '111', '2024-02-27', '2024-02-28', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.007049, 0.009189, 1.6700, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10045@example.org'),
	('G10046', 3, 'Gone over 15 months, spent up to 900', 1070, 1, 447.7000, 1, 1, 3, '113', '2022-12-24', '2022-12-27', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.004032, 0.004874, 2.0500, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10046@example.org'),
	('G10048', 3, 'Gone over 15 months, spent up to 900', 819, 1, 406.3700, 1, 1, 2, '112', '2023-08-31', '2023-09-04', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.006271, 0.00787, 3.0600, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10049', 1, 'Repeat guests, spent 500+', 121, 6, 1354.9400, 3, 3, 3, '333', '2024-10-19', '2025-08-02', 6, 16, 6, 6, '2026-01-13', false, 1, '2025-09-01', 0.903865, 2.06538, 416.6500, 'Harbour', '2024-11-26', true, '20270108T120117987409Z', '2025-12-01', 'g10049@example.org'),
	('G10050', 3, 'Gone over 15 months, spent up to 900', 612, 1, 115.5100, 1, 1, 1, '111', '2024-03-28', '2024-03-29', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.007286, 0.009572, 1.5800, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10051', 4, 'Here in the last 18 months, spent up to 200', 546, 1, 88.6000, 1, 1, 1, '111', '2024-06-02', '2024-06-03', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.008155, 0.010911, 1.5700, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10051@example.org'),
	('G10052', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 170, 1, 334.5800, 3, 1, 2, '312', '2025-06-12', '2025-06-14', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.068864, 0.109268, 36.4300, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10053', 3, 'Gone over 15 months, spent up to 900', 1203, 1, 119.9300, 1, 1, 1, '111', '2022-08-15', '2022-08-16', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.00229, 0.002726, 0.4600, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10054', 3, 'Gone over 15 months, spent up to 900', 447, 1, 205.5200, 2, 1, 2, '212', '2024-09-08', '2024-09-10', 1, 2, 1, 1, NULL, false, 4, '2025-12-01', 0.013441, 0.018563, 4.3500, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10055', 3, 'Gone over 15 months, spent up to 900', 1015, 1, 125.7000, 1, 1, 1, '111', '2023-02-19', '2023-02-20', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003164, 0.003854, 0.6700, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10055@example.org'),
	('G10056', 4, 'Here in the last 18 months, spent up to 200', 148, 1, 120.0200, 3, 1, 1, '311', '2025-07-05', '2025-07-06', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.058616, 0.094796, 15.9600, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10056@example.org'),
	('G10057', 3, 'Gone over 15 months, spent up to 900', 568, 1, 407.2200, 1, 1, 2, '112', '2024-05-07', '2024-05-12', 1, 5, 1, 1, NULL, false, 3, '2025-09-01', 0.011297, 0.014995, 5.8400, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10059', 3, 'Gone over 15 months, spent up to 900', 1039, 1, 187.8500, 1, 1, 1, '111', '2023-01-26', '2023-01-27', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003364, 0.004083, 0.9000, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10061', 4, 'Here in the last 18 months, spent up to 200', 157, 1, 154.4500, 3, 1, 1, '311', '2025-06-26', '2025-06-27', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.059968, 0.096283, 18.7600, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10061@example.org'),
	('G10063', 4, 'Here in the last 18 months, spent up to 200', 141, 1, 76.7700, 3, 1, 1, '311', '2025-07-12', '2025-07-13', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.054635, 0.088903, 12.0100, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10063@example.org'),
	('G10064', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 413, 1, 592.6400, 2, 1, 3, '213', '2024-10-10', '2024-10-14', 1, 4, 1, 1, NULL, false, 2, '2025-09-01', 0.019897, 0.027794, 14.7800, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10064@example.org'),
	('G10065', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 342, 1, 432.1800, 2, 1, 2, '212', '2024-12-19', '2024-12-24', 1, 5, 1, 1, NULL, false, 2, '2025-09-01', 0.042328, 0.060757, 24.8200, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10066', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 57, 1, 466.5300, 3, 1, 3, '313', '2025-10-01', '2025-10-05', 1, 4, 1, 1, '2026-02-06', false, NULL, '2025-12-01', 0.857787, 1.053915, 176.4900, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10067', 3, 'Gone over 15 months, spent up to 900', 1258, 1, 138.6000, 1, 1, 1, '111', '2022-06-21', '2022-06-22', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002183, 0.002585, 0.4700, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10068', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 113, 1, 513.2800, 3, 1, 3, '313', '2025-08-08', '2025-08-10', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.097374, 0.161174, 75.8900, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10070', 3, 'Gone over 15 months, spent up to 900', 808, 1, 319.7000, 1, 1, 2, '112', '2023-09-12', '2023-09-15', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.006015, 0.007566, 2.4400, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10070@example.org'),
	('G10072', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 176, 1, 446.0400, 3, 1, 3, '313', '2025-06-01', '2025-06-08', 1, 7, 1, 1, NULL, false, 2, '2025-09-01', 0.071183, 0.112005, 46.9400, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10073', 3, 'Gone over 15 months, spent up to 900', 574, 1, 502.0000, 1, 1, 3, '113', '2024-05-02', '2024-05-06', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.011819, 0.015665, 7.2400, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10074', 3, 'Gone over 15 months, spent up to 900', 666, 1, 103.4700, 1, 1, 1, '111', '2024-02-03', '2024-02-04', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.0062, 0.008037, 1.2500, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10077', 1, 'Repeat guests, spent 500+', 279, 3, 572.2200, 2, 3, 3, '233', '2025-01-24', '2025-02-25', 3, 4, 3, 3, NULL, false, 1, '2025-09-01', 0.074582, 0.163792, 33.3100, 'Old Town', '2025-02-20', true, '20270108T120117987409Z', '2025-12-01', 'g10077@example.org'),
	('G10078', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 168, 1, 468.4100, 3, 1, 3, '313', '2025-06-11', '2025-06-16', 1, 5, 1, 1, NULL, false, 2, '2025-09-01', 0.074844, 0.118576, 51.7400, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10079', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 158, 1, 404.2200, 3, 1, 2, '312', '2025-06-24', '2025-06-26', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.075752, 0.121188, 46.8900, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10079@example.org'),
	('G10080', 3, 'Gone over 15 months, spent up to 900', 813, 1, 420.2900, 1, 1, 2, '112', '2023-09-07', '2023-09-10', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.006423, 0.008071, 3.2200, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10081', 4, 'Here in the last 18 months, spent up to 200', 162, 1, 64.4900, 3, 1, 1, '311', '2025-06-21', '2025-06-22', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.048259, 0.077302, 9.7100, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10082', 3, 'Gone over 15 months, spent up to 900', 968, 1, 258.5200, 1, 1, 2, '112', '2023-04-07', '2023-04-08', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.004161, 0.005101, 1.4000, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10083', 1, 'Repeat guests, spent 500+', 390, 3, 587.7700, 2, 3, 3, '233', '2023-12-25', '2024-11-06', 3, 3, 3, 3, NULL, false, 1, '2025-09-01', 0.105483, 0.178458, 37.1300, 'Old Town', '2024-08-17', true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10084', 3, 'Gone over 15 months, spent up to 900', 670, 1, 536.5700, 1, 1, 3, '113', '2024-01-26', '2024-01-31', 1, 5, 1, 1, NULL, false, 3, '2025-09-01', 0.009429, 0.012195, 5.9600, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10085', 4, 'Here in the last 18 months, spent up to 200', 499, 1, 112.5300, 2, 1, 1, '211', '2024-07-19', '2024-07-20', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.009875, 0.013405, 2.1800, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10085@example.org'),
	('G10086', 3, 'Gone over 15 months, spent up to 900', 1165, 1, 154.2700, 1, 1, 1, '111', '2022-09-22', '2022-09-23', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002591, 0.003097, 0.6000, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10086@example.org'),
	('G10088', 3, 'Gone over 15 months, spent up to 900', 1426, 1, 123.7200, 1, 1, 1, '111', '2022-01-03', '2022-01-05', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.001668, 0.001945, 0.3300, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10089', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 227, 1, 620.6800, 2, 1, 3, '213', '2025-04-15', '2025-04-18', 1, 3, 1, 1, NULL, false, 2, '2025-09-01', 0.06595, 0.100588, 55.6700, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10091', 3, 'Gone over 15 months, spent up to 900', 1116, 1, 253.2800, 1, 1, 2, '112', '2022-11-10', '2022-11-11', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003199, 0.003846, 1.0400, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10092', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 281, 1, 238.8100, 2, 1, 2, '212', '2025-02-21', '2025-02-23', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.04341, 0.064356, 16.7100, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10092@example.org'),
	('G10093', 4, 'Here in the last 18 months, spent up to 200', 131, 1, 103.0200, 3, 1, 1, '311', '2025-07-22', '2025-07-23', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.06089, 0.099816, 15.5000, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10095', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 102, 1, 236.8100, 3, 1, 2, '312', '2025-08-19', '2025-08-21', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.084436, 0.141364, 36.5000, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10096', 3, 'Gone over 15 months, spent up to 900', 664, 1, 74.3500, 1, 1, 1, '111', '2024-02-05', '2024-02-06', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.005768, 0.007481, 1.0000, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10099', 3, 'Gone over 15 months, spent up to 900', 548, 1, 272.7200, 1, 1, 2, '112', '2024-05-28', '2024-06-01', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.010711, 0.014305, 4.0900, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10099@example.org'),
	('G10100', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 213, 1, 562.4400, 2, 1, 3, '213', '2025-04-26', '2025-05-02', 1, 6, 1, 1, NULL, false, 2, '2025-09-01', 0.066641, 0.102354, 52.0600, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10101', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 13, 1, 341.8000, 3, 1, 2, '312', '2025-11-15', '2025-11-18', 1, 3, 1, 1, NULL, false, NULL, '2025-12-01', 0.154673, 0.278879, 94.5200, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10101@example.org'),
	('G10102', 4, 'Here in the last 18 months, spent up to 200', 590, 1, 34.4500, 1, 1, 1, '111', '2024-04-19', '2024-04-20', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.005959, 0.007876, 0.8100, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10102@example.org'),
	('G10104', 1, 'Repeat guests, spent 500+', 166, 2, 1256.8300, 3, 2, 3, '323', '2025-03-13', '2025-06-18', 2, 6, 2, 2, NULL, false, 1, '2025-09-01', 0.216655, 0.398818, 235.0700, 'Old Town', '2025-06-16', true, '20270108T120117987409Z', '2025-12-01', 'g10104@example.org'),
	('G10107', 1, 'Repeat guests, spent 500+', 715, 3, 2028.7000, 1, 3, 3, '133', '2023-11-21', '2023-12-17', 3, 7, 3, 3, NULL, false, 1, '2025-09-01', 0.004574, 0.007726, 4.9800, 'Lakeside', '2023-12-09', true, '20270108T120117987409Z', '2025-12-01', 'g10107@example.org'),
	('G10108', 1, 'Repeat guests, spent 500+', 965, 4, 1076.1300, 1, 3, 3, '133', '2022-04-28', '2023-04-11', 4, 15, 4, 4, NULL, false, 1, '2025-09-01', 0.012708, 0.019937, 5.4500, 'Old Town', '2023-03-04', true, '20270108T120117987409Z', '2025-12-01', 'g10108@example.org'),
	('G10109', 3, 'Gone over 15 months, spent up to 900', 711, 1, 204.2500, 1, 1, 2, '112', '2023-12-19', '2023-12-21', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.00661, 0.008479, 1.9800, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10110', 3, 'Gone over 15 months, spent up to 900', 1238, 1, 461.4600, 1, 1, 3, '113', '2022-07-08', '2022-07-12', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.003102, 0.003679, 1.5900, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10111', 3, 'Gone over 15 months, spent up to 900', 589, 1, 234.9600, 1, 1, 2, '112', '2024-04-19', '2024-04-21', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.009265, 0.01224, 3.1400, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10112', 3, 'Gone over 15 months, spent up to 900', 780, 2, 353.5200, 1, 2, 2, '122', '2023-05-13', '2023-10-13', 2, 3, 2, 2, NULL, false, 3, '2025-09-01', 0.017983, 0.025089, 4.9300, 'Harbour', '2023-10-11', true, '20270108T120117987409Z', '2025-12-01', 'g10112@example.org'),
	('G10113', 3, 'Gone over 15 months, spent up to 900', 665, 1, 100.5100, 1, 1, 1, '111', '2024-02-04', '2024-02-05', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.006172, 0.008002, 1.2300, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10113@example.org'),
	('G10114', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 436, 1, 441.7000, 2, 1, 3, '213', '2024-09-18', '2024-09-21', 1, 3, 1, 1, NULL, false, 2, '2025-09-01', 0.017074, 0.023658, 9.8400, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10115', 3, 'Gone over 15 months, spent up to 900', 1146, 1, 90.2400, 1, 1, 1, '111', '2022-10-11', '2022-10-12', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002339, 0.002802, 0.4100, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10115@example.org'),
	('G10117', 4, 'Here in the last 18 months, spent up to 200', 307, 1, 97.1000, 2, 1, 1, '211', '2025-01-26', '2025-01-28', 1, 2, 1, 1, NULL, false, 4, '2025-09-01', 0.032203, 0.047154, 7.1100, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10117@example.org'),
	('G10118', 1, 'Repeat guests, spent 500+', 127, 4, 1439.9200, 3, 3, 3, '333', '2025-04-28', '2025-07-27', 4, 11, 4, 4, '2026-02-13', false, 1, '2025-09-01', 0.269653, 0.767666, 274.7000, 'Lakeside', '2025-05-18', true, '20270108T120117987409Z', '2025-12-01', 'g10118@example.org'),
	('G10120', 3, 'Gone over 15 months, spent up to 900', 780, 3, 190.4700, 1, 3, 1, '131', '2023-10-08', '2023-10-13', 3, 4, 3, 3, NULL, false, 3, '2025-09-01', 0.001327, 0.002203, 0.1900, 'Lakeside', '2023-10-12', true, '20270108T120117987409Z', '2025-12-01', 'g10120@example.org'),
	('G10121', 3, 'Gone over 15 months, spent up to 900', 1310, 1, 887.1600, 1, 1, 3, '113', '2022-04-27', '2022-05-01', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.003363, 0.00396, 3.0000, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10121@example.org'),
	('G10122', 4, 'Here in the last 18 months, spent up to 200', 272, 1, 61.4500, 2, 1, 1, '211', '2025-03-03', '2025-03-04', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.03245, 0.048444, 5.9700, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10123', 4, 'Here in the last 18 months, spent up to 200', 461, 1, 107.7700, 2, 1, 1, '211', '2024-08-26', '2024-08-27', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.010959, 0.01507, 2.3900, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10124', 1, 'Repeat guests, spent 500+', 20, 5, 653.4900, 3, 3, 3, '333', '2025-03-25', '2025-11-11', 5, 7, 5, 5, '2025-12-09', false, 1, '2025-09-01', 0.586996, 1.783965, 253.2200, 'Harbour', '2025-05-02', true, '20270108T120117987409Z', '2025-12-01', 'g10124@example.org'),
	('G10125', 3, 'Gone over 15 months, spent up to 900', 509, 1, 317.4900, 2, 1, 2, '212', '2024-07-06', '2024-07-10', 1, 4, 1, 1, NULL, false, 3, '2025-09-01', 0.01246, 0.016838, 5.3900, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10126', 1, 'Repeat guests, spent 500+', 210, 2, 893.1700, 2, 2, 3, '223', '2025-04-14', '2025-05-05', 2, 5, 2, 2, NULL, false, 1, '2025-09-01', 0.115751, 0.222285, 95.8700, 'Lakeside', '2025-05-02', false, '20270108T120117987409Z', '2025-12-01', 'g10126@example.org'),
	('G10128', 3, 'Gone over 15 months, spent up to 900', 771, 1, 291.6200, 1, 1, 2, '112', '2023-10-20', '2023-10-22', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.006362, 0.008059, 2.4200, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10129', 3, 'Gone over 15 months, spent up to 900', 1059, 1, 163.1100, 1, 1, 1, '111', '2023-01-06', '2023-01-07', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003132, 0.003792, 0.7600, 'Old Town', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10131', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 217, 1, 204.7700, 2, 1, 2, '212', '2025-04-26', '2025-04-28', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.051248, 0.07887, 18.4200, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10133', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 434, 1, 499.0700, 2, 1, 3, '213', '2024-09-21', '2024-09-23', 1, 2, 1, 1, NULL, false, 2, '2025-09-01', 0.017834, 0.024737, 11.3800, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10133@example.org'),
	('G10134', 1, 'Repeat guests, spent 500+', 478, 3, 2843.8000, 2, 3, 3, '233', '2023-01-16', '2024-08-10', 3, 13, 3, 3, NULL, false, 1, '2025-09-01', 0.170387, 0.253687, 226.2100, 'Lakeside', '2023-07-26', true, '20270108T120117987409Z', '2025-12-01', 'g10134@example.org'),
	('G10136', 3, 'Gone over 15 months, spent up to 900', 880, 1, 124.2800, 1, 1, 1, '111', '2023-07-04', '2023-07-05', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.004063, 0.005049, 0.8700, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10137', 1, 'Repeat guests, spent 500+', 1208, 2, 4938.7100, 1, 2, 3, '123', '2022-04-20', '2022-08-11', 2, 11, 2, 2, NULL, false, 1, '2025-09-01', 0.009662, 0.012547, 27.4800, 'Harbour', '2022-08-08', true, '20270108T120117987409Z', '2025-12-01', 'g10137@example.org'),
	('G10138', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 77, 1, 913.5000, 3, 1, 3, '313', '2025-09-12', '2025-09-15', 1, 3, 1, 1, NULL, false, NULL, '2025-12-01', 0.133094, 0.226309, 176.2300, 'Lakeside', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10139', 4, 'Here in the last 18 months, spent up to 200', 467, 1, 164.8300, 2, 1, 1, '211', '2024-08-19', '2024-08-21', 1, 2, 1, 1, NULL, false, 4, '2025-09-01', 0.011927, 0.016357, 3.3200, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10140', 1, 'Repeat guests, spent 500+', 315, 3, 1354.6600, 2, 3, 3, '233', '2023-09-05', '2025-01-20', 3, 7, 3, 3, NULL, false, 1, '2025-09-01', 0.232005, 0.368587, 162.3400, 'Harbour', '2024-03-29', false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10141', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 33, 1, 330.9500, 3, 1, 2, '312', '2025-10-27', '2025-10-29', 1, 2, 1, 1, NULL, false, NULL, '2025-12-01', 0.134608, 0.239016, 79.0100, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10142', 3, 'Gone over 15 months, spent up to 900', 1214, 1, 438.2600, 1, 1, 3, '113', '2022-08-02', '2022-08-05', 1, 3, 1, 1, NULL, false, 3, '2025-09-01', 0.003176, 0.003776, 1.5600, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10143', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 288, 1, 578.8600, 2, 1, 3, '213', '2025-02-11', '2025-02-16', 1, 5, 1, 1, NULL, false, 2, '2025-09-01', 0.053281, 0.078461, 40.9000, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10144', 3, 'Gone over 15 months, spent up to 900', 806, 1, 137.2500, 1, 1, 1, '111', '2023-09-16', '2023-09-17', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.004845, 0.0061, 1.1100, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10145', 3, 'Gone over 15 months, spent up to 900', 1051, 1, 308.1500, 1, 1, 2, '112', '2023-01-13', '2023-01-15', 1, 2, 1, 1, NULL, false, 3, '2025-09-01', 0.00376, 0.004556, 1.4300, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10145@example.org'),
	('G10146', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 318, 1, 355.4100, 2, 1, 2, '212', '2025-01-14', '2025-01-17', 1, 3, 1, 1, NULL, false, 2, '2025-09-01', 0.043147, 0.062708, 21.9100, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10147', 3, 'Gone over 15 months, spent up to 900', 754, 1, 130.5000, 1, 1, 1, '111', '2023-11-07', '2023-11-08', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.005354, 0.006808, 1.2000, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10149', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 25, 1, 540.9100, 3, 1, 3, '313', '2025-11-02', '2025-11-06', 1, 4, 2, 2, '2026-01-21', false, NULL, '2025-12-01', 0.977747, 1.955056, 1177.6400, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10149@example.org'),
	('G10150', 3, 'Gone over 15 months, spent up to 900', 1011, 1, 117.6200, 1, 1, 1, '111', '2023-02-23', '2023-02-24', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003135, 0.00382, 0.6400, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10151', 1, 'Repeat guests, spent 500+', 590, 3, 3154.8700, 1, 3, 3, '133', '2023-10-27', '2024-04-20', 3, 15, 3, 3, NULL, false, 1, '2025-09-01', 0.04382, 0.072896, 71.8700, 'Harbour', '2024-01-15', false, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10152', 3, 'Gone over 15 months, spent up to 900', 1353, 1, 258.9900, 1, 1, 2, '112', '2022-03-18', '2022-03-19', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.002243, 0.002632, 0.7200, 'Lakeside', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10153', 3, 'Gone over 15 months, spent up to 900', 1073, 1, 234.5100, 1, 1, 2, '112', '2022-12-23', '2022-12-24', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003366, 0.004068, 1.0400, 'Old Town', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10153@example.org'),
	('G10154', 2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 52, 1, 361.3500, 3, 1, 2, '312', '2025-10-08', '2025-10-10', 1, 2, 1, 1, NULL, false, NULL, '2025-12-01', 0.122163, 0.213293, 75.5000, 'Harbour', NULL, false, '20270108T120117987409Z', '2025-12-01', 'g10154@example.org'),
	('G10157', 3, 'Gone over 15 months, spent up to 900', 973, 1, 122.9300, 1, 1, 1, '111', '2023-04-02', '2023-04-03', 1, 1, 1, 1, NULL, false, 3, '2025-09-01', 0.003394, 0.004158, 0.7100, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', 'g10157@example.org'),
	('G10158', 4, 'Here in the last 18 months, spent up to 200', 477, 1, 99.0500, 2, 1, 1, '211', '2024-08-10', '2024-08-11', 1, 1, 1, 1, NULL, false, 4, '2025-09-01', 0.010226, 0.013984, 2.1300, 'Harbour', NULL, true, '20270108T120117987409Z', '2025-12-01', NULL),
	('G10159', 1, 'Repeat guests, spent 500+', 900, 6, 1102.3200, 1, 3, 3, '133', '2022-04-09', '2023-06-15', 6, 12, 7, 7, NULL, false, 1, '2025-09-01', 0.007367, 0.013675, 2.6100, 'Old Town', '2022-05-27', true, '20270108T120117987409Z', '2025-12-01', 'g10159@example.org');
INSERT INTO public.iterations VALUES
	(1, 107.42263784002915, 448, '20270108T120117987409Z', '2025-12-01'),
	(2, 107.28818039018991, 448, '20270108T120117987409Z', '2025-12-01'),
	(3, 106.61460262697999, 448, '20270108T120117987409Z', '2025-12-01'),
	(4, 106.34712547720298, 448, '20270108T120117987409Z', '2025-12-01'),
	(5, 106.34712547720298, 448, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.row_ledger VALUES
	('before_window', 0, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('cancelled', 34, 10955.0200, '20270108T120117987409Z', '2025-12-01'),
	('counted', 177, 57548.4200, '20270108T120117987409Z', '2025-12-01'),
	('duplicate', 0, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('excluded', 1, 90.3100, '20270108T120117987409Z', '2025-12-01'),
	('no_guest_id', 0, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('no_show', 5, 1384.3800, '20270108T120117987409Z', '2025-12-01'),
	('refund_only', 0, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('tentative', 0, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('unreadable', 0, 0.0000, '20270108T120117987409Z', '2025-12-01'),
	('upcoming', 23, 9600.1900, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.runs VALUES
	('2027-01-08 12:01:14.448235+00', 240, 114, 4, 0.0001, 'triangle_blocks', 'scaled', 'first', 103.95686343563685, 1, true, 3.9649122807017543, 0.39534903929830667, NULL, 0.34917006000000583, 0.01062216799982707, 0.025124391999952422, 0.02232482199997321, 0.005241539000053308, '20270108T120114374742Z', '2025-09-01'),
	('2027-01-08 12:01:16.016898+00', 240, 120, 4, 0.0001, 'triangle_blocks', 'scaled', 'warm', 106.34712547720298, 5, true, 3.7024793388429753, 0.41473180256411074, 'The export has stopped growing: no more rows and no later booking than last time. Is it being refreshed?', 0.3437351380000564, 0.014743747000011354, 0.013889854999888485, 0.022002026999871305, 0.01628660000005766, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.segment_history VALUES
	(1, 'Repeat guests, spent 500+', 1, 15, 0.13157894736842105, 25547.6400, 0.4781758535759534, 1703.1760, 1, 327.6666666666667, 3.365865436338599, 1392.2472680289743, 224, 3, 1354.6600, 2, 3, 3, 0, 0.0000, 32.15145444559648, 'Get in touch personally, in time for their next trip.', false, 1, NULL, NULL, 2, NULL, 500.0000, NULL, 'Most have 2 to 6 stays, last left 30 to 874 days ago and have spent 572 to 3,150.', 3283.6800, '20270108T120114374742Z', '2025-09-01'),
	(2, 'One-timers, here in the last year, spent 200+', 2, 22, 0.19298245614035087, 9546.0400, 0.17867348315813886, 433.9109, 0.09090909090909091, 162.5, 1.0650410894399627, 414.3649516686991, 131, 1, 436.9400, 3, 1, 3, 0, 0.0000, 11.136285001592215, 'Offer a reason for a second, direct booking.', false, 0.9090909090909091, NULL, 365, NULL, 1, 200.0000, NULL, 'Most have 1 stay, last left 22 to 343 days ago and have spent 239 to 593.', 1895.0100, '20270108T120114374742Z', '2025-09-01'),
	(3, 'Gone over 15 months, spent up to 900', 3, 58, 0.5087719298245614, 16379.5300, 0.3065760962234843, 282.4057, 0.08620689655172414, 648.1034482758621, 1.069022676908386, 228.416725465037, 719.5, 1, 249.1100, 1, 1, 2, 0, 0.0000, 49.1578099145231, 'Keep to low-cost mailings.', false, 0.9137931034482759, 458, NULL, NULL, NULL, NULL, 900.0000, 'Most have 1 stay, last left 473 to 1,150 days ago and have spent 103 to 461.', 177.1200, '20270108T120114374742Z', '2025-09-01'),
	(4, 'Here in the last 15 months, spent up to 200', 4, 19, 0.16666666666666666, 1954.0800, 0.03657456704242345, 102.8463, 0.05263157894736842, 243.73684210526315, 1.0371550444461919, 100.97760755367844, 216, 1, 99.0500, 2, 1, 1, 0, 0.0000, 11.511314073925062, 'Send a seasonal reminder.', false, 0.8947368421052632, NULL, 457, NULL, NULL, NULL, 200.0000, 'Most have 1 stay, last left 50 to 455 days ago and have spent 34 to 165.', 363.7000, '20270108T120114374742Z', '2025-09-01'),
	(1, 'Repeat guests, spent 500+', 1, 17, 0.14166666666666666, 27127.7200, 0.47138948384681983, 1595.7482, 1, 355.4705882352941, 3.3644793601218015, 1303.2603507706049, 307, 3, 1256.8300, 2, 3, 3, 0, 0.0000, 34.09132105106444, 'Get in touch personally, in time for their next trip.', false, 1, NULL, NULL, 2, NULL, 500.0000, NULL, 'Most have 2 to 6 stays, last left 64 to 965 days ago and have spent 588 to 3,150.', 2452.9400, '20270108T120117987409Z', '2025-12-01'),
	(2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 2, 28, 0.23333333333333334, 12560.2000, 0.2182544716258066, 448.5786, 0.10714285714285714, 189.96428571428572, 1.0770930257689735, 425.155990781961, 173, 1, 443.8700, 3, 1, 3, 0, 0.0000, 16.95043601288024, 'Offer a reason for a second, direct booking.', false, 0.9642857142857143, NULL, 457, NULL, 2, 200.0000, 700.0000, 'Most have 1 to 2 stays, last left 25 to 413 days ago and have spent 239 to 595.', 2747.5000, '20270108T120117987409Z', '2025-12-01'),
	(3, 'Gone over 15 months, spent up to 900', 3, 58, 0.48333333333333334, 16246.0000, 0.28230140810121285, 280.1034, 0.08620689655172414, 686.3103448275863, 1.069022676908386, 226.45371979036943, 810.5, 1, 239.9500, 1, 1, 2, 0, 0.0000, 43.94738836178616, 'Keep to low-cost mailings.', false, 0.9655172413793104, 458, NULL, NULL, NULL, NULL, 900.0000, 'Most have 1 stay, last left 556 to 1,240 days ago and have spent 103 to 461.', 143.6700, '20270108T120117987409Z', '2025-12-01'),
	(4, 'Here in the last 18 months, spent up to 200', 4, 17, 0.14166666666666666, 1614.5000, 0.028054636426160788, 94.9706, 0.058823529411764705, 318, 1.0392592260318434, 95.00924315938656, 307, 1, 97.1000, 2, 1, 1, 0, 0.0000, 11.35798005147214, 'Send a seasonal reminder.', false, 0.9411764705882353, NULL, 548, NULL, NULL, NULL, 200.0000, 'Most have 1 stay, last left 131 to 546 days ago and have spent 34 to 161.', 130.8300, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.segments VALUES
	(1, 'Repeat guests, spent 500+', 1, 17, 0.14166666666666666, 27127.7200, 0.47138948384681983, 1595.7482, 1, 355.4705882352941, 3.3644793601218015, 1303.2603507706049, 307, 3, 1256.8300, 2, 3, 3, 0, 0.0000, 34.09132105106444, 'Get in touch personally, in time for their next trip.', false, 1, NULL, NULL, 2, NULL, 500.0000, NULL, 'Most have 2 to 6 stays, last left 64 to 965 days ago and have spent 588 to 3,150.', 2452.9400, '20270108T120117987409Z', '2025-12-01'),
	(2, 'Up to 2 stays, here in the last 15 months, spent 200 to 700', 2, 28, 0.23333333333333334, 12560.2000, 0.2182544716258066, 448.5786, 0.10714285714285714, 189.96428571428572, 1.0770930257689735, 425.155990781961, 173, 1, 443.8700, 3, 1, 3, 0, 0.0000, 16.95043601288024, 'Offer a reason for a second, direct booking.', false, 0.9642857142857143, NULL, 457, NULL, 2, 200.0000, 700.0000, 'Most have 1 to 2 stays, last left 25 to 413 days ago and have spent 239 to 595.', 2747.5000, '20270108T120117987409Z', '2025-12-01'),
	(3, 'Gone over 15 months, spent up to 900', 3, 58, 0.48333333333333334, 16246.0000, 0.28230140810121285, 280.1034, 0.08620689655172414, 686.3103448275863, 1.069022676908386, 226.45371979036943, 810.5, 1, 239.9500, 1, 1, 2, 0, 0.0000, 43.94738836178616, 'Keep to low-cost mailings.', false, 0.9655172413793104, 458, NULL, NULL, NULL, NULL, 900.0000, 'Most have 1 stay, last left 556 to 1,240 days ago and have spent 103 to 461.', 143.6700, '20270108T120117987409Z', '2025-12-01'),
	(4, 'Here in the last 18 months, spent up to 200', 4, 17, 0.14166666666666666, 1614.5000, 0.028054636426160788, 94.9706, 0.058823529411764705, 318, 1.0392592260318434, 95.00924315938656, 307, 1, 97.1000, 2, 1, 1, 0, 0.0000, 11.35798005147214, 'Send a seasonal reminder.', false, 0.9411764705882353, NULL, 548, NULL, NULL, NULL, 200.0000, 'Most have 1 stay, last left 131 to 546 days ago and have spent 34 to 161.', 130.8300, '20270108T120117987409Z', '2025-12-01');
INSERT INTO public.transitions VALUES
	(NULL, 1, 'new', 15, '20270108T120114374742Z', '2025-09-01'),
	(NULL, 2, 'new', 22, '20270108T120114374742Z', '2025-09-01'),
	(NULL, 3, 'new', 58, '20270108T120114374742Z', '2025-09-01'),
	(NULL, 4, 'new', 19, '20270108T120114374742Z', '2025-09-01'),
	(NULL, 2, 'new', 6, '20270108T120117987409Z', '2025-12-01'),
	(NULL, 4, 'new', 1, '20270108T120117987409Z', '2025-12-01'),
	(2, 1, 'guest', 2, '20270108T120117987409Z', '2025-12-01'),
	(3, 2, 'guest', 1, '20270108T120117987409Z', '2025-12-01'),
	(4, 2, 'guest', 1, '20270108T120117987409Z', '2025-12-01'),
	(4, 3, 'guest', 1, '20270108T120117987409Z', '2025-12-01');
ALTER TABLE ONLY public.audiences
    ADD CONSTRAINT audiences_pkey PRIMARY KEY (audience, guest_id);
ALTER TABLE ONLY public.centre_distances
    ADD CONSTRAINT centre_distances_pkey PRIMARY KEY (segment_id, other_segment_id);
ALTER TABLE ONLY public.daily_totals
    ADD CONSTRAINT daily_totals_check_out_property_key UNIQUE (check_out, property);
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
