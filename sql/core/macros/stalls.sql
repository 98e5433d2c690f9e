-- The kinds of host call that can leave a device idle. Where such calls nest, the first of these says most.
CREATE MACRO stalls() AS ['garbage_collection', 'compiling', 'waiting', 'data_loading', 'launching', 'synchronising']
