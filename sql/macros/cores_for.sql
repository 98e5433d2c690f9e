-- How many cores a kernel of this kind could spread its blocks over; NULL for one that runs on no AI Core.
CREATE MACRO cores_for(core, cube_cores, vector_cores) AS CASE
  WHEN core IN ('AI_CORE', 'MIX_AIC') THEN nullif(cube_cores, 0)
  WHEN core IN ('AI_VECTOR_CORE', 'MIX_AIV') THEN nullif(vector_cores, 0)
END
