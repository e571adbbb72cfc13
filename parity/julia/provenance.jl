# What a result came from: the user's own source files, the project and the packages.

"When each file was last modified as Julia read it, so that an edit during the run shows."
const Sources = Dict{String,Any}

"Installed packages and Julia's own files change only with their versions."
function is_installed(file)
    startswith(file, dirname(dirname(Sys.STDLIB))) && return true
    for depot in DEPOT_PATH
        startswith(file, abspath(depot, "packages", "")) && return true
    end
    return false
end

function note_file!(sources, file)
    file = abspath(file)
    if !haskey(sources, file) && !is_installed(file) && isfile(file)
        sources[file] = mtime(file)
    end
end

"A precompiled package includes nothing when it loads, but its cache lists its files."
function note_package!(sources, id)
    origin = get(Base.pkgorigins, id, nothing)
    (origin === nothing || origin.path === nothing || Base.in_sysimage(id)) && return
    is_installed(abspath(origin.path)) && return
    note_file!(sources, origin.path)
    origin.cachepath === nothing && return
    for included in Base.parse_cache_header(origin.cachepath)[2][1]
        note_file!(sources, included.filename)
    end
end

"Note packages' files in `shared`, and each included file in `sources_for(its module)`."
function track_sources(sources_for, shared)
    push!(Base.include_callbacks, (scope, file) -> note_file!(sources_for(scope), file))
    push!(Base.package_callbacks, id -> note_package!(shared, id))
end

function provenance(shared, own=Sources())
    versions = Node()
    for (id, package) in Base.loaded_modules
        note_package!(shared, id)
        version = id.uuid === nothing ? nothing : pkgversion(package)
        if version !== nothing
            versions[id.name] = string(version)
        end
    end
    return node(
        "version", string(VERSION), "packages", versions, "project", Base.active_project(),
        "shared", shared, "own", own,
    )
end
