<material texture="day.tga" glows="true"/>
