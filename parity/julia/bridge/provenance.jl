# What a result came from: the files that Julia read, the project and the packages.

"The paths that one stage of the work has looked at."
struct Reads
    opened::Node  # files and folders, and when each was last modified as Julia read it
    probed::Node  # the same for paths that it only asked about; 0 if nothing was there
    made::Node  # files that the code wrote first, so that their content is its own
    variables::Node  # of the environment, and whether the user's own code asked for each
end

Reads() = Reads(Node(), Node(), Node(), Node())

"Where paths are noted now. `nothing` while our own code, or Julia's loader, runs."
const WATCHING = Ref{Any}(nothing)
"The packages' sources, and what their `__init__` read. That stays for every later call."
const SHARED = Reads()
"How often a file was opened for writing, or a process started."
const OUTWARD_ACTS = Ref(0)
"The packages that were loaded since we started."
const PACKAGES = Any[]
"Julia's own methods still run in this world, once ours have replaced them."
const ORIGINAL_WORLD = Ref(UInt(0))
const FIRST_ENVIRONMENT = Pair{String,String}[]

"Note what this Julia is like before any code of the user's has run."
function note_start()
    ORIGINAL_WORLD[] = Base.get_world_counter()
    copy!(FIRST_ENVIRONMENT, collect(ENV))
end

const DEPOT_FOLDERS = ("packages", "artifacts", "compiled", "environments", "juliaup", "logs", "registries", "scratchspaces")
const SYSTEM_FOLDERS = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib/", "/usr/share/")

"Whether a path belongs to Julia, an installed package or the system, and so not to the user."
function is_installed(path)
    startswith(path, dirname(dirname(Sys.STDLIB))) && return true
    for depot in DEPOT_PATH, folder in DEPOT_FOLDERS
        startswith(path, abspath(depot, folder, "")) && return true
    end
    for folder in SYSTEM_FOLDERS
        startswith(path, folder) && !startswith(path, "/dev/shm/") && return true
    end
    return false
end

"Note a path and when it was last modified, unless it is noted already."
function note!(paths, path)
    path = abspath(path)
    haskey(paths, path) && return
    try
        paths[path] = original(mtime, path)
    catch  # it is no valid path, which the caller is about to find too
    end
end

"Note a file as read, or as made if it is opened to be written anew."
function note_open(path, is_read, is_truncated)
    OUTWARD_ACTS[] += is_truncated || !is_read
    (reads = WATCHING[]) === nothing && return
    if is_truncated
        haskey(reads.opened, abspath(path)) || note!(reads.made, path)
    elseif is_read
        note!(reads.opened, path)
    end
end

"Note a file that is opened as a stream, with these keywords."
function note_stream(path, options)
    flags = Base.open_flags(; Base.structdiff(NamedTuple(options), (; lock=true))...)
    note_open(path, flags.read, flags.truncate)
end

"Note a file that is opened with the system's flags, as by `cp` or for a pipeline."
function note_descriptor(path, flags)
    note_open(path, flags & Base.Filesystem.JL_O_WRONLY == 0, flags & Base.Filesystem.JL_O_TRUNC != 0)
end

note_listing(folder) = WATCHING[] === nothing || note!(WATCHING[].opened, folder)
note_probe(path) = WATCHING[] === nothing || note!(WATCHING[].probed, path)

"Note the files that a command names, since its subprocess may read them."
function note_command(command)
    OUTWARD_ACTS[] += 1
    for word in command.exec
        original(isfile, word) && note_probe(word)
    end
end

"Note an environment variable as it is read, and whose code reads it."
function note_variable(name)
    reads = WATCHING[]
    (reads === nothing || get(reads.variables, name, false) || startswith(name, "JULIA_")) && return
    reads.variables[name] = is_caller_users_code()
end

"Whether the code that is now asking `ENV` is the user's. Packages ask much about the machine."
function is_caller_users_code()
    for frame in original(stacktrace)
        file = String(frame.file)
        dirname(file) == (@__DIR__) && continue
        isabspath(file) && return !is_installed(file)
        basename(file) in ("abstractdict.jl", "env.jl", "essentials.jl") || return file == "none"
    end
    return false
end

"Call Julia's own method, from the one that replaces it."
original(@nospecialize(f), @nospecialize(args...); options...) = Base.invoke_in_world(ORIGINAL_WORLD[], f, args...; options...)

"Note every file and environment variable that Julia code looks at from now on."
function watch_files()
    lister = isdefined(Base.Filesystem, :_readdir) ? :_readdir : :readdir
    @eval begin
        Base.open(path::String; options...) = (note_stream(path, options); original(open, path; options...)::IOStream)
        function Base.Filesystem.open(path::String, flags::Integer, mode::Integer)
            note_descriptor(path, flags)
            return original(Base.Filesystem.open, path, flags, mode)::Base.Filesystem.File
        end
        # `isfile`, `filesize` and the like go through `stat`. A wrapper of a C library, such as
        # HDF5's, asks one of them before C opens the file.
        Base.stat(path::String) = (note_probe(path); original(stat, path)::Base.Filesystem.StatStruct)
        Base.ispath(path::String) = (note_probe(path); original(ispath, path)::Bool)
        function Base.Filesystem.$lister(folder::AbstractString; options...)
            note_listing(folder)
            return original(Base.Filesystem.$lister, folder; options...)
        end
        function Base._spawn_primitive(file::String, command::Cmd, streams::Base.SpawnIOs)
            note_command(command)
            return original(Base._spawn_primitive, file, command, streams)::Base.Process
        end
    end
    if !Sys.iswindows()
        @eval Base._getenv(name::String) = (note_variable(name); original(Base._getenv, name)::Cstring)
    end
end

"Run `work`, and note in `reads` the paths that it looks at."
function watching(@nospecialize(work), reads)
    outer, WATCHING[] = WATCHING[], reads
    try
        return work()
    finally
        WATCHING[] = outer
    end
end

"Return what a package's precompile cache says of it, or `nothing` if it has none."
function cache_header(id)
    origin = get(Base.pkgorigins, id, nothing)
    (origin === nothing || origin.cachepath === nothing || Base.in_sysimage(id)) && return nothing
    return original(Base.parse_cache_header, origin.cachepath)
end

"Note a loaded package, and the sources of a developed one, which its precompile cache lists."
function note_package(id)
    (id in PACKAGES || Base.in_sysimage(id)) && return
    push!(PACKAGES, id)
    origin = get(Base.pkgorigins, id, nothing)
    (origin === nothing || origin.path === nothing || is_installed(abspath(origin.path))) && return
    note!(SHARED.opened, origin.path)
    (header = cache_header(id)) === nothing && return
    for included in header[2][1]
        note!(SHARED.opened, included.filename)
    end
end

"Note each included file and each loaded package. `on_require` gets each `using` or `import`."
function watch_code(on_require)
    push!(Base.include_callbacks, (_, file) -> WATCHING[] === nothing || note!(WATCHING[].opened, file))
    push!(Base.package_callbacks, note_package)
    @eval begin
        Base.require(id::Base.PkgId) = $on_require(() -> original(Base.require, id), id)
        function Base.require(into::Module, name::Symbol)
            id = original(Base.identify_package, into, String(name))
            load() = original(Base.require, into, name)
            return id === nothing ? load() : $on_require(load, id)
        end
    end
end

"Whether Julia will remove this path when it exits."
function is_temporary(path)
    for folder in keys(Base.Filesystem.TEMP_CLEANUP)
        (path == folder || startswith(path, joinpath(folder, ""))) && return true
    end
    return false
end

"Return the user's paths and variables among those that these stages looked at."
function reads_node(stages...)
    opened, probed, made, variables = Node(), Node(), Node(), Node()
    for reads in stages
        merge!(made, reads.made)
        for (name, is_users) in reads.variables
            if is_users
                variables[name] = first_value(name)
            end
        end
        for (noted, listed) in ((reads.opened, opened), (reads.probed, probed)), (path, modified) in noted
            is_own = haskey(made, path) && modified != 0  # one that was sought first is a cache
            if !haskey(listed, path) && !is_own && !is_installed(path) && !is_temporary(path)
                listed[path] = modified
            end
        end
    end
    return node("opened", opened, "probed", probed, "variables", variables)
end

const SENT_SHARED = Ref{Any}(nothing)

"Return what the packages have read, or `nothing` if that is as it was when this was last called."
function shared_if_new()
    now = (length(SHARED.opened), length(SHARED.probed), length(SHARED.made), copy(SHARED.variables))
    now == SENT_SHARED[] && return nothing
    SENT_SHARED[] = now
    return reads_node(SHARED)
end

"Return the value that an environment variable had as Julia started, or `nothing`."
function first_value(name)
    for (known, value) in FIRST_ENVIRONMENT
        known == name && return value
    end
    return nothing
end

"The package's module, or `nothing` if it is not loaded."
loaded(id) = get(Base.loaded_modules, id, nothing)

"Return a loaded package's version, or `nothing` if it is unknown."
function version_of(id)
    loaded(id) === nothing && return nothing
    origin = get(Base.pkgorigins, id, nothing)
    if origin !== nothing && origin.version !== nothing  # `pkgversion` leaves it there
        return origin.version
    end
    try
        return original(pkgversion, loaded(id))
    catch  # Julia can't find the Project.toml of a package whose entry file is outside src/
        return nothing
    end
end

"Return all that an answer came from. `named` are the packages that the user's own code asked for."
function provenance(named, stages...)
    versions = Node()
    for id in named
        version = version_of(id)
        if version !== nothing
            versions[id.name] = string(version)
        end
    end
    return node(
        "version", string(VERSION), "named", versions, "loaded", map_any(id -> id.name, PACKAGES),
        "project", original(Base.active_project), "own", reads_node(stages...),
    )
end
