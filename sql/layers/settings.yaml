module_similarity: {default: 0.8, doc: "How alike two layers' paths must be, from 0 to 1, to be compared across runs."}
