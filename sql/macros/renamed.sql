-- A name as the setting `op_name_map` would have it.
CREATE MACRO renamed(name) AS coalesce(json_transform(getvariable('op_name_map'), '"MAP(VARCHAR, VARCHAR)"')[name], name)
