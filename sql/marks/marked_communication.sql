-- Communication operators as torch_npu marks them with mstx, which is all that a marks-only capture has of them.
-- Scope: rank
-- Needs: marked_regions
--
-- A mark's text is JSON, or in older releases `comm:HcclAllreduce,GROUP,TYPE,COUNT`.
WITH parsed AS (
  SELECT
    *,
    if(json_valid(name), name, NULL) AS facts,
    if(regexp_full_match(name, 'comm:Hccl\w+(,[^,]*){3}'), string_split(name, ','), NULL) AS words
  FROM marked_regions
  WHERE starts_with(name, '{') OR starts_with(name, 'comm:')
),

named AS (
  SELECT
    *,
    coalesce(facts ->> 'opName', 'hcom_' || words[1][10:]) AS op_type,
    coalesce(facts ->> 'groupName', words[2]) AS communicator
  FROM parsed
)

SELECT
  rank,
  step,
  op_type::VARCHAR AS op_type,  -- The operator as the mark names it.
  communicator::VARCHAR AS communicator,  -- Name of its group.
  (row_number() OVER (PARTITION BY rank, communicator, op_type ORDER BY start_ns) - 1)::BIGINT AS sequence,  -- Its number among the group's operators of this type.
  upper(coalesce(facts ->> 'dataType', words[3]))::VARCHAR AS data_type,  -- Type of the elements communicated.
  TRY_CAST(coalesce(facts ->> 'count', words[4]) AS BIGINT) AS element_count,  -- Elements communicated.
  start_ns AS mark_ns,  -- Start of the mark on the host.
  device_start_ns AS start_ns,
  device_duration_ns AS duration_ns
FROM named
WHERE op_type IS NOT NULL AND communicator IS NOT NULL
ORDER BY rank, mark_ns
