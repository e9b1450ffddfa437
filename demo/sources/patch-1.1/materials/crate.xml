<material texture="steel.tga"/>
