# What a result came from: the files that were included, and the packages that were loaded.

"Call `found` with each file that is included into `scope` or a module inside it."
function track_includes(found, scope)
    is_inside(inner) = inner === scope || (parentmodule(inner) !== inner && is_inside(parentmodule(inner)))
    push!(Base.include_callbacks, (inner, file) -> is_inside(inner) && found(String(file)))
end

"The loaded packages that the project names itself, leaving out those they depend on."
function package_versions()
    versions = Pair{String,String}[]
    for (id, package) in Base.loaded_modules
        id.uuid === nothing && continue
        version = pkgversion(package)
        if version !== nothing && Base.identify_package(id.name) == id
            push!(versions, id.name => string(version))
        end
    end
    return versions
end
