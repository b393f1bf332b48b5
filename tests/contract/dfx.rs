//! Each line of a list is a tool of ppsspp-dfx-mcp, then its arguments as `name`, `list.field` or `name=one|other`.

use crate::support::*;

fn refused(list: &str) -> Vec<String> {
    let mut refused = Vec::new();
    for line in list.lines() {
        let mut words = line.split(' ');
        let tool = words.next().unwrap();
        let spellings: Vec<_> = items(&SURFACE["spellings"]).iter().filter(|it| it["name"] == tool).collect();
        let meant = spellings.first().map_or(tool, |spelling| spelling["tool"].as_str().unwrap());
        if !items(&SURFACE["tools"]).iter().any(|listed| listed["name"] == meant) {
            refused.push(tool.to_owned());
            continue;
        }
        for word in words {
            let (path, values) = word.split_once('=').unwrap_or((word, ""));
            if values.split('|').all(|value| spellings.iter().any(|it| it["when"][path] == value)) {
                continue;
            }
            let node = path.split('.').fold(&SURFACE["accepts"][meant], |node, name| {
                let field = &node["properties"][name];
                field.get("items").unwrap_or(field)
            });
            let Ok(validator) = jsonschema::validator_for(node) else {
                refused.push(format!("{tool} {path}"));
                continue;
            };
            let as_sent = |value: &str| {
                value.parse::<u32>().ok().filter(|_| node["type"] == "integer").map_or(json!(value), Value::from)
            };
            let unknown = values.split_terminator('|').filter(|value| !validator.is_valid(&as_sent(value)));
            refused.extend(unknown.map(|value| format!("{tool} {path}={value}")));
        }
    }
    refused
}

#[test]
fn every_tool_argument_and_choice_of_dfx_0_1_4_is_accepted() {
    let list = include_str!("dfx-0.1.4.txt");
    assert_eq!(list.lines().count(), 41);
    assert_eq!(refused(list), [""; 0]);
}

#[test]
fn every_tool_argument_and_choice_of_dfx_0_1_7_is_accepted() {
    let list = include_str!("dfx-0.1.7.txt");
    assert_eq!(list.lines().count(), 37);
    assert_eq!(refused(list), [""; 0]);
}

#[test]
fn a_name_that_is_not_accepted_is_noticed() {
    let list = "ppsspp_fly\nppsspp_step speed action=over|under\nppsspp_batch_step steps.type=wait steps.colour";
    assert_eq!(
        refused(list),
        ["ppsspp_fly", "ppsspp_step speed", "ppsspp_step action=under", "ppsspp_batch_step steps.colour"]
    );
}
