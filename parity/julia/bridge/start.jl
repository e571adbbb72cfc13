# Loads the bridge as a package, which Julia compiles once and keeps in its depot.
pushfirst!(LOAD_PATH, @__DIR__)
try
    Base.isprecompiled(Base.PkgId("ParityBridge")) || Base.compilecache(Base.PkgId("ParityBridge"))
    import ParityBridge
catch  # the depot may be read-only
    include("ParityBridge.jl")
end
popfirst!(LOAD_PATH)
