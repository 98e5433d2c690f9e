-- What each scenario changes: factors on the work and the gaps of items, or on the transfers of meetings.
-- Needs: _items
WITH cured_items AS (
  SELECT suspect, subject, item, work_factor, gap_factor FROM _suspects JOIN _cures USING (rank)
),

links AS (
  SELECT *, max(transit_ns) OVER shared AS busiest_ns, max(normal_ns) OVER shared AS normal_busiest_ns
  FROM _link_steps
  WINDOW shared AS (PARTITION BY group_id, step)
),

-- A collective lasts as long as its busiest link; a send or receive, as long as its own.
held_calls AS MATERIALIZED (
  SELECT
    collective_id, suspect AS charged_rank,
    max(if(peer IS NULL, transit_ns / busiest_ns, 1)) AS slow_share,
    max(if(peer IS NULL, normal_busiest_ns / busiest_ns, normal_ns / transit_ns)) AS normal_share
  FROM (FROM links WHERE is_slow) AS links
  JOIN (FROM _matched_ops JOIN communication_ops USING (rank, op_id)) AS ops
    ON ops.rank = src_rank AND ops.group_id = links.group_id AND (ops.step = links.step OR links.step IS NULL)
  WHERE peer IS NULL OR (peer = dst_rank AND moved_bytes IS DISTINCT FROM 0)
  GROUP BY ALL
),

cured_calls AS (
  SELECT
    touched.suspect, touched.subject, collective_id,
    max(greatest(normal_share, if(cured.suspect IS NULL, slow_share, 0))) AS work_factor
  FROM (
    SELECT DISTINCT suspect, subject, collective_id FROM _suspects JOIN held_calls ON charged_rank IS NOT DISTINCT FROM rank
  ) AS touched
  JOIN held_calls USING (collective_id)
  LEFT JOIN _suspects AS cured ON cured.suspect = touched.suspect AND cured.subject IS NOT DISTINCT FROM touched.subject
    AND cured.rank IS NOT DISTINCT FROM charged_rank
  GROUP BY ALL
),

stage_kernels AS (
  SELECT item, stage, is_heavy, normal_ns / computing_ns AS lightened, (SELECT avg(computing_ns) FROM stage_loads) / computing_ns AS balanced
  FROM _items
  JOIN _peer_groups USING (rank)
  JOIN stage_loads USING (stage)
  WHERE kind = 'kernel' AND computing_ns > 0 AND EXISTS (FROM stage_loads WHERE is_heavy)
),

meetings AS (
  SELECT DISTINCT meeting, collective_id, lacks_members, is_guessed, usual_factor FROM _meetings
),

changes AS (
  FROM cured_items
  UNION ALL BY NAME
  SELECT suspect, subject, meeting, work_factor FROM cured_calls JOIN meetings USING (collective_id)
  UNION ALL BY NAME
  SELECT 'stage' AS suspect, stage::VARCHAR AS subject, item, lightened AS work_factor FROM stage_kernels WHERE is_heavy
  UNION ALL BY NAME
  SELECT 'heavy_stages' AS suspect, item, lightened AS work_factor FROM stage_kernels WHERE is_heavy
  UNION ALL BY NAME
  SELECT 'stage_balance' AS suspect, item, balanced AS work_factor FROM stage_kernels
  UNION ALL BY NAME
  SELECT 'not_captured' AS suspect, meeting, if(is_guessed, 0, 1) AS work_factor, 0 AS absent_factor FROM meetings WHERE lacks_members
)

SELECT
  dense_rank() OVER (ORDER BY suspect, subject)::BIGINT AS scenario,
  suspect::VARCHAR AS suspect,
  subject::VARCHAR AS subject,
  item::BIGINT AS item,
  meeting::BIGINT AS meeting,
  NULL::BIGINT AS node,
  work_factor::DOUBLE AS work_factor,
  coalesce(gap_factor, 1)::DOUBLE AS gap_factor,
  coalesce(absent_factor, 1)::DOUBLE AS absent_factor
FROM changes
ORDER BY scenario
