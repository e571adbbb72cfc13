# The whole state of this Julia at one moment: its own settings, and every module's globals.

"Julia keeps these settings in objects, which a snapshot can copy."
const SETTING_OBJECTS = Any[
    LOAD_PATH, DEPOT_PATH, ARGS, Base.ACTIVE_PROJECT, Base.MPFR.DEFAULT_PRECISION, Base.MPFR.ROUNDING_MODE,
]

"Make `ENV` hold exactly these entries."
function set_environment(entries)
    for name in collect(keys(ENV))
        delete!(ENV, name)
    end
    for (name, value) in entries
        ENV[name] = value
    end
end

blas_threads() = loaded(LINEAR_ALGEBRA) === nothing ? nothing : loaded(LINEAR_ALGEBRA).BLAS.get_num_threads()
set_blas_threads(count) = count === nothing || loaded(LINEAR_ALGEBRA).BLAS.set_num_threads(count)

"How to read and to change each of the other settings."
const SETTINGS = Any[
    Any[() -> original(collect, ENV), set_environment],
    Any[blas_threads, set_blas_threads],
    Any[get_zero_subnormals, set_zero_subnormals],
    Any[() -> Base.Rounding.rounding_raw(Float64), mode -> Base.Rounding.setrounding_raw(Float64, mode)],
    Any[Base.CoreLogging.global_logger, Base.CoreLogging.global_logger],
]
const GENERATOR_FIELDS = Any[:rngState0, :rngState1, :rngState2, :rngState3, :rngState4]

"Return the state of the default random generator, which lives in the task."
generator_state() = map_any(name -> getfield(current_task(), name), GENERATOR_FIELDS)

random_generator_state() = Libc.getrandom!(Vector{UInt64}(undef, length(GENERATOR_FIELDS)))

function set_generator_state(state)
    for index in eachindex(GENERATOR_FIELDS)
        setfield!(current_task(), GENERATOR_FIELDS[index], state[index])
    end
end

"The state to which `return_to` goes back."
struct Checkpoint
    snapshots::Vector{Any}
    settings::Vector{Any}
    task_storage::IdDict{Any,Any}
    generator::Any  # `nothing` for a new random seed, as a fresh Julia has
end

"Copy the present state. Snapshots in `earlier` that still hold are used again."
function checkpoint(modules, earlier=nothing; generator=nothing)
    kept = IdDict{Any,Any}()
    for snapshot in (earlier === nothing ? Any[] : earlier.snapshots)
        if invokelatest(Snapshots.is_current, snapshot)
            kept[snapshot.owner] = snapshot
        end
    end
    snapshots = Any[Snapshots.snapshot_of(@__MODULE__, SETTING_OBJECTS)]
    for owner in modules
        push!(snapshots, haskey(kept, owner) ? kept[owner] : invokelatest(Snapshots.snapshot_of, owner))
    end
    settings = map_any(setting -> setting[1](), SETTINGS)
    return Checkpoint(snapshots, settings, copy(task_local_storage()), generator)
end

"Whether the settings and globals are still as the checkpoint found them."
function is_at(checkpoint)
    for index in eachindex(SETTINGS)
        SETTINGS[index][1]() == checkpoint.settings[index] || return false
    end
    for snapshot in checkpoint.snapshots
        invokelatest(Snapshots.is_current, snapshot) || return false
    end
    return true
end

"Put everything back as the checkpoint found it, and return whether that was possible."
function return_to(checkpoint)
    for snapshot in checkpoint.snapshots
        invokelatest(Snapshots.restore!, snapshot) || return false
    end
    for index in eachindex(SETTINGS)
        read_setting, change_setting = SETTINGS[index][1], SETTINGS[index][2]
        read_setting() == checkpoint.settings[index] || change_setting(checkpoint.settings[index])
    end
    current_task().storage = copy(checkpoint.task_storage)
    generator = checkpoint.generator
    set_generator_state(generator === nothing ? random_generator_state() : generator)
    return true
end
