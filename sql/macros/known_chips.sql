-- The one table of chips; for an A3, one die. `spellings` is a pattern, in capitals and without "Ascend".
-- `platforms` are the numbers by which a dump's `info.json` names the family.
--
-- Cores and MHz: CANN's platform_config files (hicann/runtime), but for the 910B4 and the plain 310B, whose real dumps
-- say otherwise. Bandwidths: Ascend/msopprof, data_visualize_const.h, where a 910B has either of two kinds of memory.
-- FP32, and the memory of the 910B4-1 (64 GB) and the A3: Ascend/msmodeling, tensor_cast/device.py.
CREATE MACRO known_chips() AS TABLE
FROM (VALUES
  ('910A', '910A?', 'Ascend910', [1], 32, NULL, 1000, NULL, NULL, NULL, NULL, NULL, 32),
  ('910B1', '910B1', 'Ascend910B', [5], 24, 48, 1850, NULL, 1800, 8000, 1340, 7400, 64),
  ('910B2', '910B2C?', 'Ascend910B', [5], 24, 48, 1800, 99.5, 1750, 7780, 1300, 7200, 64),
  ('910B3', '910B3', 'Ascend910B', [5], 20, 40, 1800, 83.0, 1750, 7780, 1300, 7200, 64),
  ('910B4', '910B4', 'Ascend910B', [5], 20, 40, 1650, 75.0, 800, 4000, 1250, 6300, NULL),
  ('910B4-1', '910B4-1', 'Ascend910B', [5], 20, 40, 1650, 75.0, 1600, NULL, 1250, 6300, 64),
  ('910_9362', '910_936[23]|910_93|910C|A3', 'Ascend910B', [5], 20, 40, 1500, NULL, 1750, NULL, NULL, NULL, NULL),
  ('910_9372', '910_9372|910_93|910C|A3', 'Ascend910B', [5], 20, 40, 1800, 83.0, 1750, NULL, NULL, NULL, NULL),
  ('910_9382', '910_938[12]|910_93|910C|A3', 'Ascend910B', [5], 24, 48, 1800, 99.5, 1750, NULL, NULL, NULL, NULL),
  ('910_9392', '910_939[12]|910_93|910C|A3', 'Ascend910B', [5], 24, 48, 1850, NULL, 1750, NULL, NULL, NULL, NULL),
  ('950PR_9579', '950(PR|DT)?(_957.X?)?', 'Ascend950', [15, 16], 28, 56, 1650, NULL, NULL, NULL, NULL, NULL, NULL),
  ('950PR_9589', '950(PR|DT)?(_958.X?)?', 'Ascend950', [15, 16], 32, 64, 1650, NULL, NULL, NULL, NULL, NULL, NULL),
  ('950PR_9599', '950(PR|DT)?(_95[9A].)?', 'Ascend950', [15, 16], 36, 72, 1800, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310', '310', 'Ascend310', [0], NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310P1', '310P1?', 'Ascend310P', [4], 10, 8, 1060, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310P3', '310P3?', 'Ascend310P', [4], 8, 7, 1060, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310P5', '310P5?', 'Ascend310P', [4], 8, 7, 800, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310P7', '310P7?', 'Ascend310P', [4], 8, 7, 550, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310B', '310B', 'Ascend310B', [7], 1, 1, 1250, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310B1', '310B[123]', 'Ascend310B', [7], 1, 1, 1224, NULL, NULL, NULL, NULL, NULL, NULL),
  ('310B4', '310B4', 'Ascend310B', [7], 1, 1, 500, NULL, NULL, NULL, NULL, NULL, NULL)
) AS chips(
  soc, spellings, family, platforms, cube_cores, vector_cores, rated_mhz, fp32_tflops,
  memory_gb_per_s, l2_gb_per_s, cj_memory_gb_per_s, cj_l2_gb_per_s, memory_gib
)
