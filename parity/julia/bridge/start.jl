# Loads the bridge as a package, which Julia compiles once and keeps in its depot.

# The active project names the cache, and each installed copy of the bridge needs its own.
const USERS_PROJECT = Base.ACTIVE_PROJECT[]
Base.ACTIVE_PROJECT[] = @__DIR__
pushfirst!(LOAD_PATH, @__DIR__)
try
    id = Base.identify_package("ParityBridge")
    Base.isprecompiled(id) || Base.compilecache(id)
    import ParityBridge
catch  # the depot may be read-only
    include("ParityBridge.jl")
end
popfirst!(LOAD_PATH)
Base.ACTIVE_PROJECT[] = USERS_PROJECT
