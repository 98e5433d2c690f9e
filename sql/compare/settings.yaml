op_name_map:
  default: "{}"
  doc: 'Names that a comparison treats as equal, as a JSON object: {"old name": "new name"}.'
