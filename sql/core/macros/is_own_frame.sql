-- Whether a Python frame is in the job's own code: not built in, not installed, and not of the framework or of the standard
-- library. Profilers cut the folder off some frames, so those are known by their package.
CREATE MACRO is_own_frame(frame) AS regexp_matches(frame, '\.py\(\d+\)') AND NOT regexp_matches(
  frame,
  '(site|dist)-packages/|/lib/python\d|(^|/)(torch|torch_npu|mindspore)/|^(torchvision|numpy|multiprocessing|concurrent|asyncio|logging|'
    || 'collections|importlib|json|ctypes|re|threading|queue|contextlib|functools|typing|enum|inspect|abc|copy|os|socket|selectors|'
    || 'hmac|hashlib|runpy|warnings|weakref|traceback|linecache|tokenize|random|dataclasses|posixpath|_\w+)(/|\.py)'
)
