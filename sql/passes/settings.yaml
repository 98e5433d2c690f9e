_most_decoded_tokens: {default: 8, doc: "A request decodes one token a pass, or up to this many where drafts are verified."}
_draft_layer_share: {default: 0.34, doc: "A draft model has a few layers: at most this share of the main model's."}
_dummy_attention_share: {default: 0.125, doc: "A dummy pass has no context to read, so its attention takes under this share of a real one's."}
_least_like_passes: {default: 3, doc: Fewer passes of a kind and size do not show what is usual for it.}
_least_layer_products: {default: 4, doc: "A dense layer has this many matrix products: two around its attention, and two in its MLP."}
