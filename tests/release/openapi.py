"""Says where today's OpenAPI document breaks a client that was written for the released one."""

_PROSE = {"summary", "description", "title", "tags", "info"}
_UPPER_BOUNDS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}
_LOWER_BOUNDS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}


def without_prose(value, parent=""):
    if isinstance(value, list):
        return [without_prose(item) for item in value]
    if not isinstance(value, dict):
        return value
    # The keys under `properties` are the names of fields, and one of them is `summary`.
    return {
        key: without_prose(item, "" if parent == "properties" else key)
        for key, item in value.items()
        if parent == "properties" or key not in _PROSE
    }


def _inlined(value, schemas):
    """With references replaced, since a schema's name is not part of any request or answer."""
    if isinstance(value, list):
        return [_inlined(item, schemas) for item in value]
    if not isinstance(value, dict):
        return value
    if "$ref" in value:
        value = dict(value)
        value = schemas[value.pop("$ref").rpartition("/")[2]] | value
    return {key: _inlined(item, schemas) for key, item in value.items()}


def _operations(document):
    """Each operation by its verb and path, with its parameters in the form of one schema."""
    operations = {}
    for path, verbs in _inlined(document["paths"], document["components"]["schemas"]).items():
        for verb, operation in verbs.items():
            parameters = {f"{p['name']} in {p['in']}": p for p in operation.get("parameters", [])}
            operation["parameters"] = {
                "properties": {name: each["schema"] for name, each in parameters.items()},
                "required": [name for name, each in parameters.items() if each.get("required")],
            }
            operation.setdefault("requestBody", {})
            operations[f"{verb.upper()} {path}"] = operation
    return operations


def _names(required):
    """`required` lists fields in a schema, and is true or false for a whole request body."""
    return {"the body"} if required is True else set(required or ())


def _differences(old, new, at, is_request):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if old != new:
            yield f"{at} was {old!r} and is now {new!r}"
        return
    if is_request and "anyOf" in new and "anyOf" not in old:
        shared = {key: value for key, value in new.items() if key != "anyOf"}
        yield from _closest(old, [shared | choice for choice in new["anyOf"]], at, is_request)
        return
    was_required, is_required = _names(old.get("required")), _names(new.get("required"))
    if is_request:
        yield from (f"{at} now requires {name}" for name in sorted(is_required - was_required))
    else:
        yield from (f"{at} may now lack {name}" for name in sorted(was_required - is_required))
    for key, value in old.items():
        here = f"{at} > {key}"
        # An answer that was any object may be described more closely.
        if key == "required" or (
            key == "additionalProperties" and value is True and not is_request
        ):
            continue
        if key in _UPPER_BOUNDS | _LOWER_BOUNDS:
            change = new.get(key, value) - value
            if change < 0 if key in _UPPER_BOUNDS else change > 0:
                yield f"{here} was {value} and is now {new[key]}"
        elif key == "enum":
            yield from (f"{here} lacks {v!r}" for v in value if v not in new.get(key, value))
        elif key == "anyOf":
            for choice in value:
                yield from _closest(choice, new.get(key, [new]), at, is_request)
        elif key == "properties":
            for name, field in value.items():
                if name in new.get(key, {}):
                    yield from _differences(field, new[key][name], f"{at} > {name}", is_request)
                else:
                    yield f"{at} > {name} is gone"
        elif key in new:
            yield from _differences(value, new[key], here, is_request and key != "responses")
        else:
            yield f"{here} is gone"


def _closest(old, choices, at, is_request):
    return min((list(_differences(old, new, at, is_request)) for new in choices), key=len)


def faults(released, today):
    operations = _operations(today)
    for name, operation in _operations(released).items():
        if name not in operations:
            yield f"{name} is gone"
            continue
        yield from _differences(operation, operations[name], name, is_request=True)
    schemes = [each["components"].get("securitySchemes", {}) for each in (released, today)]
    yield from _differences(*schemes, "securitySchemes", is_request=True)
