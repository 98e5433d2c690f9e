-- Whether an operator type, or a kernel's name where there is no type, only changes a tensor's layout or type.
CREATE MACRO is_conversion(op_type) AS regexp_matches(op_type, '(^|_)(TransData|Transpose|Cast)(_\d+)?$')
