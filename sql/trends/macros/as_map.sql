-- A JSON object of texts as a map, which is empty for NULL.
CREATE MACRO as_map(object) AS json_transform(coalesce(object, '{}'), '"MAP(VARCHAR, VARCHAR)"')
