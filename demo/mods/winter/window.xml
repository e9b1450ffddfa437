<material texture="night.tga" glows="true"/>
