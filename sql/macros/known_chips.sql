-- The chips whose peaks are known; for an A3, one die. A chip that is not here gets no peak.
--
-- Cores and MHz: `info.json` of real dumps, and CANN's platform_config files as public repositories quote them.
-- Bandwidths: Ascend/msopprof, data_visualize_const.h. FP32, and the memory of the last two 910s: Ascend/msmodeling,
-- tensor_cast/device.py. A 910B4 with 64 GB is called 910B4-1.
CREATE MACRO known_chips() AS TABLE
FROM (VALUES
  ('910A', 'Ascend910', 32, NULL, 1000, NULL, NULL, NULL),
  ('910B1', 'Ascend910B', 24, 48, 1850, NULL, 1800, 8000),
  ('910B2', 'Ascend910B', 24, 48, 1800, 99.5, 1750, 7780),
  ('910B3', 'Ascend910B', 20, 40, 1800, 83.0, 1750, 7780),
  ('910B4', 'Ascend910B', 20, 40, 1650, 75.0, 800, 4000),
  ('910B4-1', 'Ascend910B', 20, 40, 1650, 75.0, 1600, NULL),
  ('910_9382', 'Ascend910B', 24, 48, 1800, 99.5, 1750, NULL),
  ('310B', 'Ascend310B', 1, 1, 1250, NULL, NULL, NULL)
) AS chips(soc, family, cube_cores, vector_cores, rated_mhz, fp32_tflops, memory_gb_per_s, l2_gb_per_s)
