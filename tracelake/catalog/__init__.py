"""What tables there are: the ingested ones of `schemas/`, and the models of `sql/`."""
