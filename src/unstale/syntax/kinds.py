"""What tree-sitter's Python and TypeScript grammars call the constructs that the two languages share.

Their names hardly overlap, so one table serves both, and the code that uses it is written once.
"""

from typing import Literal

from msgspec import Struct


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PYTHON_INDEXED = _set(
    "identifier string_content import_statement import_from_statement assignment delete_statement"
    " as_pattern_target match_statement class_definition"
)
SCRIPT_INDEXED = _set(
    "identifier type_identifier property_identifier private_property_identifier this super"
    " shorthand_property_identifier shorthand_property_identifier_pattern import_statement export_statement"
    " import assignment_expression augmented_assignment_expression unary_expression binary_expression"
    " class_declaration abstract_class_declaration class ambient_declaration type_predicate"
)
NAMES = _set(
    "identifier type_identifier property_identifier private_property_identifier this super"
    " shorthand_property_identifier shorthand_property_identifier_pattern"
)
VARIABLES = _set("identifier type_identifier shorthand_property_identifier")

MEMBERS = {
    "attribute": ("object", "attribute"),
    "member_expression": ("object", "property"),
    "nested_identifier": ("object", "property"),
    "nested_type_identifier": ("module", "name"),
}
"""The fields that hold the receiver and the name."""
CALLS = {
    "call": "function",
    "call_expression": "function",
    "new_expression": "constructor",
    "jsx_opening_element": "name",
    "jsx_self_closing_element": "name",
}
AWAITS = _set("await await_expression")
CASTS = _set("as_expression type_assertion")
WRAPPERS = _set("parenthesized_expression non_null_expression satisfies_expression instantiation_expression")
"""Expressions with the value of their first part."""
PEELED = WRAPPERS | CASTS
ASSIGNMENTS = {"assignment": "right", "assignment_expression": "right", "named_expression": "value"}
SPREADS = _set("list_splat dictionary_splat spread_element")
STRINGS = _set("string template_string")
NOTHING = _set("none null undefined")

FUNCTIONS = _set(
    "function_definition lambda function_declaration generator_function_declaration function_expression"
    " generator_function arrow_function method_definition"
)
CLASSES = _set("class_definition class_declaration abstract_class_declaration class")
COMPREHENSIONS = _set("list_comprehension set_comprehension dictionary_comprehension generator_expression")
SCRIPT_SCOPES = (
    FUNCTIONS
    | CLASSES
    | _set(
        "statement_block for_statement for_in_statement catch_clause switch_body interface_declaration"
        " type_alias_declaration function_signature method_signature abstract_method_signature function_type"
        " constructor_type call_signature construct_signature index_signature conditional_type"
    )
)
BLOCKS = _set("module block program statement_block switch_case switch_default")
LOOPS = _set("for_statement for_in_statement while_statement do_statement")
BRANCHES = _set("if_statement conditional_expression ternary_expression while_statement")

PATTERNS: dict[str, str | None] = {
    **dict.fromkeys(
        _set(
            "pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern tuple list"
            " expression_list list_splat parenthesized_expression object_pattern array_pattern rest_pattern"
        )
    ),
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
}
"""What may stand between a bound name and its binder, and the one field that counts, if not all do."""


class Binder(Struct, frozen=True):
    """A construct that binds names. Each string is a field; without a `target`, every part is bound."""

    target: str | None = None
    value: str | None = None
    scope: Literal["here", "function", "parameter", "outside", "assigned"] = "here"
    space: Literal["value", "type", "both"] = "value"


BINDERS = {
    "assignment": Binder("left", "right"),
    "augmented_assignment": Binder("left"),
    "named_expression": Binder("name", "value", "function"),
    "for_statement": Binder("left"),
    "for_in_clause": Binder("left"),
    "as_pattern_target": Binder(),
    "splat_pattern": Binder(),
    "delete_statement": Binder(),
    "parameters": Binder(scope="parameter"),
    "lambda_parameters": Binder(scope="parameter"),
    "typed_parameter": Binder(scope="parameter"),
    "default_parameter": Binder("name", scope="parameter"),
    "typed_default_parameter": Binder("name", scope="parameter"),
    "function_definition": Binder("name"),
    "class_definition": Binder("name"),
    "variable_declarator": Binder("name", "value"),
    "assignment_expression": Binder("left", "right", "assigned"),
    "augmented_assignment_expression": Binder("left", scope="assigned"),
    "update_expression": Binder(scope="assigned"),
    "for_in_statement": Binder("left"),
    "catch_clause": Binder("parameter"),
    "required_parameter": Binder("pattern"),
    "optional_parameter": Binder("pattern"),
    "arrow_function": Binder("parameter"),
    "function_expression": Binder("name"),
    "generator_function": Binder("name"),
    "function_declaration": Binder("name", scope="outside"),
    "generator_function_declaration": Binder("name", scope="outside"),
    "function_signature": Binder("name", scope="outside"),
    "class": Binder("name", space="both"),
    "class_declaration": Binder("name", scope="outside", space="both"),
    "abstract_class_declaration": Binder("name", scope="outside", space="both"),
    "enum_declaration": Binder("name", space="both"),
    "internal_module": Binder("name", space="both"),
    "interface_declaration": Binder("name", scope="outside", space="type"),
    "type_alias_declaration": Binder("name", "value", "outside", "type"),
    "type_parameter": Binder("name", space="type"),
    "mapped_type_clause": Binder("name", space="type"),
    "infer_type": Binder(space="type"),
    "index_signature": Binder("name"),
    "ERROR": Binder(),
}
FIELDS = _set("public_field_definition method_definition method_signature abstract_method_signature")

CARRIERS = _set(
    "type type_annotation generic_type union_type type_parameter type_arguments parenthesized_type subscript"
    " binary_operator string argument_list extends_clause class_heritage"
)
"""What may stand between a type's name and the thing that is declared to have it."""
UNPACKERS = {
    "subscript": "value",
    "subscript_expression": "object",
    "for_statement": "right",
    "for_in_clause": "right",
    "for_in_statement": "right",
}
STRAIGHT = _set(
    "expression_statement assignment assignment_expression lexical_declaration variable_declaration"
    " export_statement decorated_definition import_statement import_from_statement aliased_import dotted_name"
    " as_pattern with_item with_clause with_statement"
)
"""What may stand between a binding and its block without making it conditional."""
EVALUATED_FIRST = _set(
    "assignment augmented_assignment named_expression variable_declarator assignment_expression"
    " augmented_assignment_expression function_definition class_definition"
)
"""Binders whose own parts still see the earlier binding."""
CHECKS = _set("comparison_operator boolean_operator not_operator binary_expression unary_expression")
CLASS_BODIES = _set(
    "expression_statement decorated_definition block if_statement elif_clause else_clause try_statement"
    " except_clause import_statement import_from_statement dotted_name aliased_import"
)
"""What may stand between a Python class and the statements that define its members."""
READ_BACKWARDS = COMPREHENSIONS | {"conditional_expression"}
"""Expressions whose condition is written after what it decides."""
TYPE_HOLDERS = _set("type_annotation type_alias_declaration type_arguments type_query")
SEQUENCE_PATTERNS = _set("pattern_list tuple_pattern list_pattern array_pattern")
LABELLED = _set("keyword_argument import_specifier public_field_definition method_definition")
"""Constructs whose `name` is no use of a variable."""
ANONYMOUS = _set("arrow_function function_expression")
