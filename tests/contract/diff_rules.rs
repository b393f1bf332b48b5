use crate::support::*;
use std::collections::BTreeSet;

fn before() -> Value {
    let schema = json!({"type": "object", "required": ["kind"], "properties": {
        "kind": {"type": "string", "enum": ["a", "b"], "description": "Which."},
        "size": {"type": "integer", "minimum": 1, "maximum": 8, "default": 4},
        "rates": {"type": "array", "maxItems": 4, "items": {"type": "number"}},
        "action": {"type": "string", "enum": ["get"]},
        "step": {"type": "object", "x-needs": {"wait": ["frames"]}},
        "name": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    }});
    json!({
        "version": 1,
        "spellings": ["a"],
        "capabilities": {"prompts": {}, "tools": {"listChanged": true}},
        "instructions": "Read.",
        "tools": [{"name": "t", "description": "Reads.", "inputSchema": schema, "outputSchema": schema, "annotations": {"readOnlyHint": true, "destructiveHint": true}}],
        "resources": [{"uri": "r", "name": "state", "mimeType": "application/json"}],
        "prompts": [{"name": "p", "arguments": [{"name": "x", "required": true}, {"name": "y", "required": false}]}],
        "accepts": {"t": schema},
        "errors": {"common": ["INTERNAL"], "by_tool": {"t": ["EMPTY"]}},
    })
}

/// The place that changes, its new value (null removes it), and the one finding: class, rule and end of the pointer.
const CASES: &str = r#"
/instructions                       | "Look."                           | wording wording /instructions
/tools/0/description                | "Looks."                          | wording wording /tools/t/description
IN/properties/kind/description      | null                              | wording wording /kind/description
/capabilities/resources             | {}                                | compatible capability-added /capabilities/resources
/capabilities/prompts               | null                              | breaking capability-removed /capabilities/prompts
/capabilities/tools/listChanged     | false                             | breaking capability-removed /tools/listChanged
/spellings/1                        | "b"                               | compatible spelling-added /spellings/b
/spellings/0                        | null                              | breaking spelling-removed /spellings/a
/tools/1                            | {"name": "u"}                     | compatible tool-added /tools/u
/tools/0                            | null                              | breaking tool-removed /tools/t
/resources/1                        | {"uri": "s"}                      | compatible resource-added /resources/s
/resources/0                        | null                              | breaking resource-removed /resources/r
/prompts/1                          | {"name": "q"}                     | compatible prompt-added /prompts/q
/prompts/0                          | null                              | breaking prompt-removed /prompts/p
/prompts/0/arguments/2              | {"name": "z"}                     | compatible argument-added /arguments/z
/prompts/0/arguments/2              | {"name": "z", "required": true}   | breaking input-narrowed /arguments/z
/prompts/0/arguments/1              | null                              | breaking argument-removed /arguments/y
/prompts/0/arguments/0/required     | false                             | compatible input-widened /x/required
/prompts/0/arguments/1/required     | true                              | breaking input-narrowed /y/required
/tools/0/annotations/readOnlyHint   | false                             | breaking hint-riskier /readOnlyHint
/tools/0/annotations/destructiveHint| false                             | compatible hint-safer /destructiveHint
IN/properties/more                  | {"type": "string"}                | compatible argument-added /inputSchema/properties/more
IN/properties/size                  | null                              | breaking argument-removed /inputSchema/properties/size
OUT/properties/more                 | {"type": "string"}                | compatible field-added /outputSchema/properties/more
OUT/properties/size                 | null                              | breaking field-removed /outputSchema/properties/size
IN/properties/kind/default          | "a"                               | compatible default-added /kind/default
IN/properties/size/default          | 2                                 | breaking default-changed /size/default
IN/properties/size/default          | null                              | breaking default-changed /size/default
IN/properties/size/type             | "string"                          | breaking type-changed /size/type
OUT/properties/name/anyOf/0/type    | "integer"                         | breaking type-changed /name/anyOf/0/type
/accepts/t/properties/size/maximum  | 4                                 | breaking input-narrowed /accepts/t/properties/size/maximum
/accepts/t/x-needs                  | {"get": ["size"]}                 | compatible needs-recorded /x-needs
IN/properties/step/x-needs/wait/1   | "until"                           | breaking input-narrowed /x-needs/wait/until
IN/properties/step/x-needs/wait/0   | null                              | compatible input-widened /x-needs/wait/frames
OUT/properties/action/enum/1        | "put"                             | compatible echo-widened /action/enum/put
/errors/by_tool/t/1                 | "FULL"                            | compatible error-added /errors/FULL
/errors/common/0                    | null                              | breaking error-removed /errors/INTERNAL
/version                            | 2                                 | unclassified unclassified /version
/resources/0/mimeType               | "text/plain"                      | unclassified unclassified /resources/r/mimeType
IN/properties/size/multipleOf       | 2                                 | unclassified unclassified /size/multipleOf
"#;

/// Changes after which a schema allows more values. Each is tried on both sides and in both directions.
const WIDENINGS: &str = r#"
/required/0                  | null             | /required/kind
/properties/kind/enum/2      | "c"              | /kind/enum/c
/properties/kind/enum        | null             | /kind/enum
/properties/size/type        | "number"         | /size/type
/properties/size/minimum     | 0                | /size/minimum
/properties/size/maximum     | 9                | /size/maximum
/properties/size/maximum     | null             | /size/maximum
/properties/rates/maxItems   | 5                | /rates/maxItems
/properties/rates/items      | null             | /rates/items
/properties/name/anyOf/2     | {"type": "array"}| /name/anyOf
"#;

fn rows(table: &str) -> impl Iterator<Item = [&str; 3]> {
    table.trim().lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>().try_into().unwrap())
}

fn after(place: &str, value: &str) -> Value {
    let place = place.replace("IN/", "/tools/0/inputSchema/").replace("OUT/", "/tools/0/outputSchema/");
    let ((parent, key), mut surface) = (place.rsplit_once('/').unwrap(), before());
    match (surface.pointer_mut(parent).unwrap(), serde_json::from_str(value).unwrap()) {
        (Value::Array(list), Value::Null) => _ = list.remove(key.parse().unwrap()),
        (Value::Array(list), value) => list.insert(key.parse().unwrap(), value),
        (object, Value::Null) => _ = object.as_object_mut().unwrap().remove(key),
        (object, value) => object[key] = value,
    }
    surface
}

fn diff(old: &Value, new: &Value) -> (bool, String) {
    let world = World::new();
    world.write("old.json", old.to_string());
    world.write("new.json", new.to_string());
    let output = world.run(&["surface", "diff", "old.json", "new.json"]);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn finds(old: &Value, new: &Value, finding: &str) {
    let (has_passed, report) = diff(old, new);
    let (found, expected): (Vec<_>, Vec<_>) = (report.split_whitespace().collect(), finding.split(' ').collect());
    assert!(
        found.len() == 3 && found[..2] == expected[..2] && found[2].ends_with(expected[2]),
        "expected {finding}, got {report}"
    );
    assert_eq!(has_passed, ["compatible", "wording"].contains(&expected[0]), "{finding}");
}

#[test]
fn each_change_gets_its_rule_and_exit_status() {
    rows(CASES).for_each(|[place, value, finding]| finds(&before(), &after(place, value), finding));
}

#[test]
fn taking_less_breaks_an_input_and_giving_more_breaks_an_output() {
    for [place, value, pointer] in rows(WIDENINGS) {
        let [input, output] = ["IN", "OUT"].map(|side| after(&format!("{side}{place}"), value));
        finds(&before(), &input, &format!("compatible input-widened {pointer}"));
        finds(&input, &before(), &format!("breaking input-narrowed {pointer}"));
        finds(&before(), &output, &format!("breaking output-widened {pointer}"));
        finds(&output, &before(), &format!("compatible output-narrowed {pointer}"));
    }
}

#[test]
fn every_rule_has_a_case() {
    let pieces: Vec<_> = include_str!("../../src/contract/diff.rs").split('"').collect();
    let is_class = |rest: &str| {
        ["Breaking)", "Compatible)", "Wording)", "Unclassified)"]
            .iter()
            .any(|class| rest.starts_with(&format!(", {class}")))
    };
    let declared: BTreeSet<_> = pieces.windows(2).filter(|pair| is_class(pair[1])).map(|pair| pair[0]).collect();
    let tried = rows(CASES).map(|[.., finding]| finding.split(' ').nth(1).unwrap());
    assert_eq!(declared, tried.chain(["output-widened", "output-narrowed", "hint-of-new-action"]).collect());
}

#[test]
fn a_riskier_hint_is_no_break_when_it_comes_with_a_new_action() {
    let mut new = after("IN/properties/action/enum/1", r#""put""#);
    new["tools"][0]["annotations"]["readOnlyHint"] = false.into();
    let (has_passed, report) = diff(&before(), &new);
    assert!(has_passed && report.contains("hint-of-new-action"), "{report}");
}

#[test]
fn order_is_no_change() {
    let mut shuffled = before();
    shuffled["prompts"][0]["arguments"].as_array_mut().unwrap().reverse();
    shuffled["accepts"]["t"]["properties"]["kind"]["enum"] = json!(["b", "a"]);
    assert_eq!(diff(&before(), &shuffled), (true, String::new()));
}

#[test]
fn a_file_that_is_no_surface_is_refused() {
    let (has_passed, report) = diff(&json!({}), &before());
    assert!(!has_passed);
    mentions(report, "[CONFIG_INVALID] old.json");
}
