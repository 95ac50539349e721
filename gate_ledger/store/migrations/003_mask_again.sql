-- No table changes. Every migration ends by masking the text again (see migrating.py), and
-- format 2 holds secrets that its release did not find.

-- It also holds what Codex's file tools returned, whether called alone or by a script.
update _private.calls set keeps_result = false
where tool in ('read_file', 'grep_files', 'list_dir', 'view_image')
    or tool = 'exec' and regexp_matches(input, 'tools\.\w+\s*\(') and list_has_all(
        ['read_file', 'grep_files', 'list_dir', 'view_image'],
        regexp_extract_all(input, 'tools\.(\w+)\s*\(', 1)
    );

update _private.results set text = null
where not is_error and text is not null
    and tool_use_id in (select tool_use_id from _private.calls where not keeps_result);
