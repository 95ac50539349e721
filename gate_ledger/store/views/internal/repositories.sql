-- Each folder in which a session began, with the folder of its repository as far as git, the log
-- or the layout of its path shows. Where a layout gives only a name, `root` is that name.

-- One spelling for a path. Windows ignores case, and Git Bash and WSL write its drives otherwise.
create macro _internal.plain_path(path) as rtrim(regexp_replace(
    replace(path, '\', '/'), '^(?://\?/)?([A-Za-z]):|^(?:/mnt)?/([A-Za-z])/', '\1\2:/'
), '/').replace('://', ':/');

-- A home, or a folder in which people keep many repositories.
create macro _internal.holds_many(path) as regexp_matches(path,
    '(?i)^(.:|/root|/srv|/opt|/var|/mnt)?$|/(home|users)(/[^/]+)?$|/(code|coding|desktop|dev'
    || '|developer|development|documents|downloads|git|github|projects?|repos|repositories|sources?'
    || '|src|te?mp|work|workspaces|www)$|./workspace$'
);

create view _internal.folders as
with told as (
    select
        project,
        min(value) filter (name = 'origin') as origin,
        min(value) filter (
            case when name = 'checkout' then (value ->> 'folder') = project end
        ) as checkout,
        -- Outside a repository, the branch is logged as HEAD.
        bool_or(name = 'branch' and value <> 'HEAD') as has_branch
    from _internal.first_folders
    join _private.settings using (session_id)
    where name in ('project', 'origin', 'checkout', 'branch')
    group by project
),
paths as (
    select
        project, has_branch, (checkout ->> 'root') is not null as is_from_git,
        checkout ->> 'remote' as remote,
        _internal.plain_path(coalesce(checkout ->> 'root', origin, project)) as path
    from told
),
parts as (
    select
        *,
        coalesce(
            -- Codex and vibe-kanban: TOOL/worktrees/ID/NAME
            nullif(regexp_extract(path,
                '/(?:\.codex/worktrees|\.?vibe-kanban[\w-]*/worktrees|\.vibe-kanban-workspaces)'
                || '/[^/]+/([^/]+)', 1), ''),
            -- Conductor and the like: TOOL/workspaces/NAME/WORKTREE
            nullif(regexp_extract(path,
                '/(?:\.?conductor|\.?superset|orca)/(?:workspaces|worktrees)/([^/]+)/', 1), '')
        ) as named,
        -- NAME.worktrees/WORKTREE and NAME-worktrees/WORKTREE
        regexp_extract(path, '^(.*?/[^/.][^/]*?)(?:[._-]|__)(?:worktrees?|wt)/', 1) as beside,
        -- A hidden folder of worktrees, in a repository (`.worktrees`) or in a home (Cursor's).
        regexp_extract(path,
            '^(.*?)/\.(?:(?:[^/]+/){1,3}|[^/]+-)?(?:worktrees?|wt|trees|conductor)/([^/]+)(/)?',
            ['above', 'next', 'more']) as hidden,
        regexp_extract(path, '^(.*?)/(?:worktrees?|wt)/([^/]+)(/)?', ['above', 'next', 'more'])
            as plain
    from paths
)
select
    project, has_branch, is_from_git, remote,
    case
        when is_from_git then path
        when named is not null then named
        when hidden.next <> '' and not _internal.holds_many(hidden.above) then hidden.above
        when hidden.more <> '' then hidden.next
        when beside <> '' and not _internal.holds_many(beside) then beside
        when plain.above in (select path from paths where has_branch)
            and not _internal.holds_many(plain.above) then plain.above
        when plain.more <> '' then plain.next
        else path
    end as root
from parts;

-- The repository of each folder. It is worked out from all sessions together, so what one session
-- shows names the others of its folder too, in whatever order they were read.
create view _internal.repositories_afresh as
with folders as materialized (
    select *, case when root[2] = ':' then lower(root) else root end as place
    from _internal.folders
),
wandering as (
    select session_id from _private.settings
    join _internal.first_folders using (session_id)
    where name = 'project' and value <> '' and not starts_with(lower(value), lower(project))
),
links as materialized (
    select distinct
        project,
        session_id not in (from wandering) as stayed,
        regexp_extract(value,
            '([^/]+/[^/]+?)(?:/-|/_git)?/(?:pulls?|merge_requests|pull-?requests?)/\d', 1
        ) as remote
    from _private.settings
    join _internal.first_folders using (session_id)
    where name = 'pull_request' and remote <> ''
),
places as materialized (
    select
        place,
        min(root) as root,
        -- Known to be the top of a repository, even if it lies inside another.
        bool_or(is_from_git or lower(parse_filename(l.remote)) = lower(parse_filename(root)))
            as is_top,
        bool_or(has_branch or root <> _internal.plain_path(project))
            and not _internal.holds_many(place) as is_in_git
    from folders
    left join links as l using (project)
    group by place
),
ancestors as (
    select place, array_to_string(steps[:unnest(range(1, len(steps) + 1))], '/') as above
    from (select place, string_split(place, '/')[:40] as steps from places)
),
-- A subfolder belongs to the nearest known top, or else to the highest folder that is in git.
tops as (
    select
        a.place,
        coalesce(max(above) filter (p.is_top), min(above) filter (p.is_in_git)) as top
    from ancestors as a
    join places as p on p.place = a.above and (a.above like '%/%' or a.above = a.place)
    group by a.place
),
placed as materialized (
    select project, remote, coalesce(top, place) as top from folders left join tops using (place)
),
-- A session can open a pull request elsewhere. So links count when they bear the folder's name, or
-- when they all agree, come from a session that stayed there, and the folder is no mere container.
remotes as (
    select
        top,
        coalesce(
            min(p.remote),
            min(l.remote) filter (lower(parse_filename(l.remote)) = lower(parse_filename(top))),
            case
                when count(distinct lower(parse_filename(l.remote))) = 1
                    and not _internal.holds_many(top)
                then min(l.remote) filter (stayed)
            end
        ) as remote
    from placed as p
    left join links as l using (project)
    group by top
),
named as (
    select
        top, remote, root,
        coalesce(nullif(parse_filename(coalesce(remote, root)), ''), '/') as name,
        nullif(regexp_extract(root, '[^/]+/[^/]+$'), '') as with_parent
    from remotes
    join places on place = top
),
-- Clones share a name. But so do repositories of different owners, and any that are named for a
-- part of a product. Those get a longer name.
told_apart as (
    select
        top,
        case
            when count(distinct lower(remote)) over namesakes > 1
                or regexp_full_match(lower(name),
                    'api|apps?|backend|client|code|core|demo|docs|feat|feature|fix|frontend|infra'
                    || '|lib|main|master|mobile|project|repo|server|service|site|src|tests?|ui|web'
                    || '|website|work|workspace')
                and count(distinct lower(coalesce(remote, with_parent))) over namesakes > 1
            then coalesce(remote, with_parent, name)
            else first(name order by remote is null, name) over namesakes
        end as repository
    from named
    window namesakes as (partition by lower(name))
)
select project, repository from placed join told_apart using (top);
create table _internal.repositories as from _internal.repositories_afresh limit 0;

-- Every session. Its project and repository may be stand-ins, which are only for joining.
create view _internal.sessions as
with began as (
    select
        session_id,
        first(value order by first_at nulls last, value) filter (value <> '') as project,
        min(first_at) as started_at,
        max(last_at) as ended_at
    from _private.settings
    where name = 'project'
    group by session_id
)
select began.*, repository, source
from began
left join _internal.session_sources using (session_id)
left join _internal.repositories using (project);
