# yaml-language-server: $schema=../schemas/scripts.manifest.schema.json
# Project scripts. An exposed one becomes the tool ppsspp_script_<name>.
# emuprobe's examples/scripts has a manifest with one entry of each kind.
scripts: []
